"""deploy/nginx.conf, run as it is but for its ports and files."""

import shutil
import subprocess
from pathlib import Path

import pytest

from spice_arena import Arena
from tests.support.pages import Visitor
from tests.support.problems import expected_score, served
from tests.support.servers import free_port, listening, wait_until
from tests.support.teams import Team, code_of

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")


def start_nginx(folder, upstream_port):
    port = free_port()
    site = (Path(__file__).parents[3] / "deploy" / "nginx.conf").read_text()
    for theirs, ours in {
        "127.0.0.1:8000": f"127.0.0.1:{upstream_port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/spice": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        site = site.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; pid nginx.pid; events {{}} http {{ {temporary}\n{site} }}"
    )
    process = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "main.log"])

    def started():
        assert process.poll() is None
        return listening(port)

    wait_until(started)
    return process, f"https://127.0.0.1:{port}/spice"


def test_everything_works_over_https_and_no_token_is_logged(
    draft, start_process, new_team, certificate, cleanup, monkeypatch
):
    server = start_process("--root-path", "/spice")
    nginx, url = start_nginx(certificate, server.port)
    cleanup.callback(nginx.terminate)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate / "cert.pem"))
    team = Team(url, new_team(server).token)

    with Visitor(url) as visitor, visitor.events() as panels:
        next(panels)
        for transport in ("websocket", "http"):
            run = Arena(url, team.token, transport=transport).play("p", lambda prefix: [4, 2])
            assert run.score == pytest.approx(expected_score(draft, lambda prefix: [4, 2]))
        assert any(f"{run.score:.4f}" in panel for panel in panels)
        assert "Secure" in visitor.send_form("/sign-in", token=team.token).headers["set-cookie"]
        assert url in visitor.read("/start").text
    assert team.script_of_2016(served(draft)[0]).startswith("[Success]")
    assert code_of(team.submit([1] * 15_000, 2)) == "invalid"

    server.stop()
    assert team.http.get(f"/submit.php?user={team.token}").status_code == 502
    nginx.terminate()
    nginx.wait()
    logged = "".join(log.read_text() for log in certificate.glob("*.log"))
    assert '"GET /spice/submit.php" 502' in logged
    assert team.token not in logged
