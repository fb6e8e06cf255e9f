from playwright.sync_api import expect

from spice_arena_server.competition.acts import change_settings
from tests.support.browser import PHONE, chromium, new_tab, sign_in  # noqa: F401
from tests.support.season import HOSTILE_NAMES, add_problems, add_teams, fill_season, finish_run

# ruff: noqa: F811

expect.set_options(timeout=60_000)


def test_an_open_board_reorders_in_place_and_shuts_when_access_goes(
    service, draft, server, tokens, new_tab
):
    add_teams(service, HOSTILE_NAMES)
    finish_run(service, "Otters", "p", skill=0)
    team, visitor = new_tab(server.url), new_tab(server.url)
    sign_in(team, server.url, tokens["Otters"])
    team.goto(server.url)
    visitor.goto(f"{server.url}/projector")
    team.get_by_role("region", name="Standings").focus()
    for name in HOSTILE_NAMES:
        finish_run(service, name, "p", skill=1)
    expect(team.locator("tbody th")).to_have_text([*HOSTILE_NAMES, "Otters"])
    expect(visitor.locator("li .team")).to_have_text([*HOSTILE_NAMES, "Otters"])
    expect(team.locator(".legend li")).to_have_text(HOSTILE_NAMES)
    expect(team.locator("tr[aria-current]")).to_contain_text("Otters")
    expect(team.get_by_role("region", name="Standings")).to_be_focused()
    change_settings(service, board_needs_sign_in=True)
    expect(visitor.get_by_role("heading", name="Sign in")).to_be_visible()


def test_one_can_play_by_hand_by_keyboard_with_or_without_javascript(draft, server, new_tab):
    for scripts in (True, False):
        tab = new_tab(server.url, java_script_enabled=scripts)
        tab.goto(f"{server.url}/problems/p/by-hand")
        for symbol in ("3", "end"):
            tab.get_by_role("button", name=symbol, exact=True).press("Enter")
            expect(tab.get_by_role("status")).to_contain_text(symbol)
        tab.get_by_role("button", name="Score my ranking").press("Enter")
        expect(tab.get_by_role("row", name="You 3 end")).to_be_visible()
        expect(tab.get_by_role("button", name="Next prefix")).to_be_focused()
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("button", name="Score my ranking")).to_be_disabled()
        expect(tab.locator(".facts dd").first).to_have_text("1")


def test_no_page_is_wider_than_a_phone(service, server, new_tab):
    add_problems(service, 15, 10)
    tokens = fill_season(service, ["W" * 100, *HOSTILE_NAMES], 30)
    change_settings(service, title="W" * 100)
    tab = new_tab(server.url, viewport=PHONE)
    sign_in(tab, server.url, tokens["W" * 100])
    pages = ["", "projector", "problems", "problems/1", "problems/1/by-hand"]
    for path in (*pages, "rules", "start", "team", "docs"):
        tab.goto(f"{server.url}/{path}")
        assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
