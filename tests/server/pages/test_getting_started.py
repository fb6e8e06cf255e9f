import ast
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest

import spice_arena
from spice_arena.players import EXTRA
from spice_arena_server.handout.wheel import CLIENT_NEEDS, client_wheel
from tests.support.teams import Team


@pytest.fixture
def lines(draft, visit):
    return visit("Otters").read("/start").within


@pytest.fixture
def runs(server, tokens, cleanup):
    team = Team(server.url, tokens["Otters"])
    cleanup.callback(team.http.close)
    return team.runs


@pytest.fixture
def paste(tmp_path):
    if not (shutil.which("sh") and shutil.which("curl")):
        pytest.skip("these lines need sh and curl")

    def run(text, **variables):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | {"PATH": path, "SPICE_CONFIG": str(tmp_path)} | variables
        done = subprocess.run(
            ["sh", "-ec", text], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_a_token_goes_to_its_own_teams_browser_only(draft, visit, tokens):
    for who in (None, "host", "Herons", "Otters"):
        reply = visit(who).get("/start")
        shown = {name for name, token in tokens.items() if token in reply.text}
        assert shown == {who} - {None, "host"}
        assert reply.headers["cache-control"] == "no-store"


def test_a_strange_host_header_does_not_reach_the_lines(draft, visit):
    for path in ("/start", "/starter.py"):
        assert "whoami" not in visit().get(path, headers={"Host": "a$(whoami)"}).text


def test_pip_installs_the_client_alone_and_the_spice_lines_play(lines, paste, runs, tmp_path):
    site = tmp_path / "site"
    install, *rest = lines("spice-lines").splitlines()
    paste(f"{install} --no-deps --no-index --no-compile --disable-pip-version-check -t '{site}'")
    assert [path.name for path in site.glob("spice_arena*") if path.suffix != ".dist-info"] == [
        "spice_arena"
    ]
    [installed] = distributions(path=[str(site)])
    always = [re.split(r"[^\w-]", line)[0] for line in installed.requires if "extra" not in line]
    assert sorted(always) == sorted(CLIENT_NEEDS)
    assert any(re.match("torch>=.*players", line) for line in installed.requires)
    paste("\n".join(f"'{site}'/bin/{line}" for line in rest), PYTHONPATH=str(site))
    assert [run["finished"] for run in runs()] == [True]


def test_the_wheel_holds_every_file_and_asks_for_what_the_client_imports():
    package, imported = Path(spice_arena.__file__).parent, set()
    files = [f for f in package.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
    packed = zipfile.ZipFile(io.BytesIO(client_wheel())).namelist()
    assert {file.relative_to(package.parent).as_posix() for file in files} <= set(packed)
    for file in package.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    libraries = {name.partition(".")[0] for name in imported} - set(sys.stdlib_module_names)
    # Whoever passes a scikit-learn model has scikit-learn, and pydantic pins its own core.
    needed = libraries - {"spice_arena", "sklearn", "pydantic_core", *EXTRA}
    assert {name.replace("_", "-") for name in needed} == set(CLIENT_NEEDS)


def test_the_python_lines_play(lines, runs, capsys):
    exec(lines("python-lines"), {})
    assert float(capsys.readouterr().out) == runs()[0]["score"] > 0.5


def test_the_curl_lines_download_start_and_step(lines, paste, runs, tmp_path):
    paste(lines("curl-lines") + "\n" + lines("step-lines").replace("/ID/", "/1/"))
    assert (tmp_path / "p.spice.train").read_text().startswith("200 6\n")
    assert runs()[0]["position"] == 2


def test_the_starter_needs_only_the_standard_library_of_3_8_and_resumes(
    lines, paste, runs, tmp_path
):
    download, play = lines("starter-lines").splitlines()
    paste(download)
    script = tmp_path / "starter.py"
    ast.parse(script.read_text(), feature_version=(3, 8))
    python = os.environ.get("SPICE_TEST_OLD_PYTHON", sys.executable)
    play = play.replace("python3", f"'{python}' -IS")
    # This model is stopped as by Ctrl-C at its fourth prefix, each time that it is run.
    stop = "        self.asked = getattr(self, 'asked', 0) + 1\n"
    stop += "        if self.asked == 4: raise KeyboardInterrupt\n"
    whole, line = script.read_text(), "        last = prefix[-1] if prefix else None\n"
    script.write_text(whole.replace(line, stop + line))
    assert "Run the same command" in paste(f"! {play} 2>&1")
    assert "at prefix 4 of 6" in paste(play)

    script.write_text(whole)
    paste(play)
    resumed, unbroken = runs()
    assert resumed["score"] == unbroken["score"] > 0.5
    assert "Nothing was played" in paste(f"! echo no | {play} --private 2>&1")
    assert len(runs()) == 2
    assert "secret until the reveal" in paste(f"echo yes | {play} --private")
    assert "Refused: no team has this token" in paste(f"! {play}x 2>&1")
