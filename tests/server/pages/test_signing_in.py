import pytest
from fastapi.routing import iter_route_contexts

from spice_arena_server.competition.acts import change_settings
from spice_arena_server.teams.accounts import change_team, rotate_host_token, rotate_token
from tests.support.pages import Document


def test_one_form_takes_a_teams_token_as_typed_or_the_hosts(visit, tokens):
    typed = f" {tokens['Otters'][:8].upper()} {tokens['Otters'][8:]}"
    team, host = visit(), visit()
    assert team.send_form("/sign-in", token=typed).headers["location"] == "/team"
    assert host.send_form("/sign-in", token=tokens["host"]).headers["location"] == "/host"
    assert "Otters" in team.read("/team").text
    assert "Console" in host.read("/").text
    assert team.send_form("/sign-out").status_code == 303
    assert team.get("/team").status_code == 401


@pytest.mark.parametrize(("token", "cause"), [("nonsense", "No team has"), (" ", "Type the token")])
def test_a_wrong_token_gets_the_form_again_with_the_cause(visit, token, cause):
    reply = visit().send_form("/sign-in", token=token)
    assert reply.status_code == 401
    assert cause in Document(reply.text).text
    assert "set-cookie" not in reply.headers


def test_cookies_are_hidden_from_scripts_and_other_sites_and_secure_under_https(visit, tokens):
    browser = visit()
    cookies = [browser.get("/sign-in"), browser.send_form("/sign-in", token=tokens["Otters"])]
    for reply in cookies:
        assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
        assert "Secure" not in reply.headers["set-cookie"]
    proxied = visit().get("/sign-in", headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in proxied.headers["set-cookie"]


def test_signing_in_leads_back_only_to_a_page_of_this_server(visit, tokens):
    for after, place in [("/start", "/start"), ("//a.invalid", "/team"), ("/\\a.invalid", "/team")]:
        reply = visit().send_form("/sign-in", token=tokens["Otters"], after=after)
        assert reply.headers["location"] == place


def test_rotation_and_suspension_end_a_sign_in_at_once(service, visit):
    otters, herons, host = visit("Otters"), visit("Herons"), visit("host")
    rotate_token(service, "Otters")
    change_team(service, "Herons", suspended=True)
    rotate_host_token(service)
    assert otters.get("/team").status_code == 401
    assert "suspended" in Document(herons.get("/team").text).text
    assert host.get("/", params={"split": "private"}).status_code == 403
    assert "Sign in" in otters.read("/").text
    change_settings(service, board_needs_sign_in=True)
    assert [each.get("/").status_code for each in (otters, herons, host)] == [401] * 3


def test_every_form_needs_the_proof_of_its_own_browser_and_site(server, visit):
    host = visit("host")
    own, other = (b.read("/sign-in").all("input", name="csrf")[0]["value"] for b in (host, visit()))
    forms = [
        route.path.replace("{", "").replace("}", "")
        for route in iter_route_contexts(server.app.routes)
        if (route.methods or set()) - {"GET", "HEAD"} and not route.path.startswith("/api/")
    ]
    assert {"/sign-in", "/sign-out"} <= set(forms)
    for path in forms:
        for proof, site in [("", "same-origin"), (other, "same-origin"), (own, "same-site")]:
            reply = host.post(path, data={"csrf": proof}, headers={"Sec-Fetch-Site": site})
            assert reply.status_code == 403, path
            assert "came from another site" in reply.text


def test_a_cookie_opens_downloads_but_not_the_api(draft, visit):
    team = visit("Otters")
    assert team.get("/data/p.spice.train").text.startswith("200 6\n")
    assert team.post("/api/v1/runs", json={"problem": "p", "name": "x"}).status_code == 401
    reply = visit().get("/data/p.spice.train", headers={"Accept": "text/html"})
    assert reply.status_code == 401
    assert Document(reply.text).all("input", name="after", value="/data/p.spice.train")


def test_errors_are_pages_in_a_browser_and_json_elsewhere(visit):
    browser = visit()
    for path, status in [("/nowhere", 404), ("/problems/x", 404), ("/?split=secret", 422)]:
        reply = browser.get(path, headers={"Accept": "text/html"})
        assert (reply.status_code, reply.headers["content-type"][:9]) == (status, "text/html")
        assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert browser.get("/nowhere").json()["error"]["code"] == "not_found"
    assert "error" in browser.get("/api/v1/runs", headers={"Accept": "text/html"}).json()
