import csv
import http.client
import re

import pytest
from fastapi.routing import iter_route_contexts

from spice_arena_server.runs.revealing import reveal
from spice_arena_server.teams.joining import join, open_joining
from spice_arena_server.teams.sheets import MAX_BYTES
from spice_arena_server.teams.tokens import new_seed
from spice_arena_server.web.console.problems import MAX_UPLOAD_BYTES
from tests.support.pages import Document
from tests.support.season import HOSTILE_NAMES, finish_run


def host_routes(server):
    """Every route under /host, with 1 for each id."""
    found = [
        (method, re.sub(r"\{\w+\}", "1", route.path))
        for route in iter_route_contexts(server.app.routes)
        if route.path.startswith("/host")
        for method in route.methods
    ]
    assert {("GET", "/host/marks/file"), ("POST", "/host/runs/1/void")} <= set(found)
    return found


def test_every_host_route_refuses_teams_and_visitors(service, server, team, browser, host_token):
    revision = service.current().revision
    for who, status in [(browser(server), 401), (browser(server, team.token), 403)]:
        proof = who.read("/sign-in").all("input", name="csrf")[0]["value"]
        for method, path in host_routes(server):
            for client, wanted in [(who, status), (team.http, 403)]:
                reply = client.request(method, path, data={"csrf": proof, "sure": "yes"})
                assert reply.status_code == wanted, (method, path)
                assert "this page is for the host" in reply.text.lower()
    assert service.current().revision == revision


def test_no_form_of_the_console_works_without_its_proof(service, server, host):
    revision = service.current().revision
    for path in ["/join", *(path for method, path in host_routes(server) if method == "POST")]:
        reply = host.post(path, data={"sure": "yes", "seed": new_seed(), "name": "x", "on": "yes"})
        assert (reply.status_code, "another site" in reply.text) == (403, True), path
    assert service.current().revision == revision


def test_looking_changes_nothing(service, server, draft, team, host):
    team.play(team.start())
    revision = service.current().revision
    for path in (path for method, path in host_routes(server) if method == "GET"):
        reply = host.get(path, params={"sure": "yes"})
        assert reply.status_code == (404 if "jobs" in path else 200), path
        assert reply.headers["cache-control"] == "no-store"
    assert service.current().revision == revision


def test_the_hosts_new_token_ends_other_sessions_and_its_cookie_is_guarded(
    server, host, browser, host_token
):
    other = browser(server, host_token)
    seed = host.read("/host/own-token").all("input", name="seed")[0]["value"]
    cookies = host.send_form("/host/own-token", seed=seed).headers.get_list("set-cookie")
    assert len(cookies) == 2
    assert all("HttpOnly" in cookie and "SameSite=lax" in cookie for cookie in cookies)
    assert (host.get("/host").status_code, other.get("/host").status_code) == (200, 401)


@pytest.mark.parametrize(
    ("path", "size", "signed_in", "status"),
    [
        ("/host/problems/upload", 2 * MAX_UPLOAD_BYTES, True, 413),
        ("/host/problems/upload", MAX_UPLOAD_BYTES, False, 401),
        ("/host/roster", 3 * MAX_BYTES, True, 413),
        ("/join", 2**20, False, 413),
    ],
)
def test_an_upload_is_refused_before_its_body_is_sent(
    server, host_token, cleanup, path, size, signed_in, status
):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    cleanup.callback(connection.close)
    headers = {"Content-Length": size, "Content-Type": "multipart/form-data; boundary=x"}
    cookie = {"Cookie": f"spice_token={host_token}"} if signed_in else {}
    connection.request("POST", path, headers=headers | cookie)
    assert connection.getresponse().status == status


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_names_stay_text_in_pages_slips_files_and_headers(service, draft, host, name):
    def check(reply):
        page = Document(reply.text)
        assert name in page.text, reply.url
        assert all("src" in script for script in page.all("script"))
        assert not page.all("img", src="x")

    join(service, open_joining(service), name, [name], new_seed())
    finish_run(service, name, "p", "private", name=name)
    check(host.get("/host/teams"))
    approved = host.send_form("/host/approve", team=1)
    assert all(value.isascii() and "<" not in value for value in approved.headers.values())
    check(host.get("/host/settings"))
    check(host.send_form("/host/roster", pasted='"{} 2"'.format(name.replace('"', '""'))))
    seed = new_seed()
    check(host.send_form("/host/teams/1/token", seed=seed))
    check(host.send_form("/host/tokens/slips", seed=seed))
    _, row = csv.reader(host.send_form("/host/tokens/csv", seed=seed).text.splitlines())
    assert row[0] == row[2] == "'" * name.startswith("=") + name
    reveal(service)
    for path in ("teams/1", "runs", "runs/1/void", "unveil?step=1", "marks", "audit"):
        check(host.get(f"/host/{path}"))
    check(host.get("/debrief"))
    check(host.get("/debrief/p"))
