"""The lesson of docs/teaching.md, in a browser and under a path prefix."""

import csv
import io
from pathlib import Path

import pytest

from spice_arena import Arena
from tests.support.browser import PHONE, chromium, new_tab, sign_in  # noqa: F401
from tests.support.season import HOSTILE_NAMES
from tests.support.servers import ServerThread

TEAMS = HOSTILE_NAMES[:4]


def press(tab, name, role="button"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name, exact=True).first.click()


def section(tab, name):
    with tab.expect_navigation():
        tab.get_by_label("Console").get_by_role("link", name=name).click()


def download(tab, name, role="button"):
    with tab.expect_download() as started:
        tab.get_by_role(role, name=name, exact=True).click()
    return list(csv.DictReader(Path(started.value.path()).read_text("utf-8-sig").splitlines()))


def roster():
    """Eight students in pairs, as Excel saves "Unicode text"."""
    file = io.StringIO()
    rows = [[f"Élève {n}", TEAMS[n // 2]] for n in range(8)]
    csv.writer(file, delimiter="\t").writerows([["Class list"], [], ["NAME", "Team"], *rows])
    return {
        "name": "class.txt",
        "mimeType": "text/plain",
        "buffer": file.getvalue().encode("utf-16"),
    }


def test_the_whole_lesson_from_roster_to_export(service, host_token, cleanup, new_tab):  # noqa: F811
    server = ServerThread(service, root_path="/spice")
    cleanup.callback(server.stop)
    url = server.url
    host, phone = new_tab(url, timezone_id="Europe/Paris"), new_tab(url, viewport=PHONE)
    strays = []
    for tab in (host, phone):
        tab.on("request", lambda sent: sent.url.startswith(url) or strays.append(sent.url))

    # The day before.
    sign_in(host, url, host_token)
    press(host, "Use that zone")
    press(host, "Make fresh problems")
    assert "are ready" in host.get_by_role("status").inner_text()
    press(host, "Continue", "link")
    assert "On the board, unranked: random, trigram" in host.locator("main").inner_text()
    press(host, "Import a roster", "link")
    host.get_by_label("Roster file").set_input_files(roster())
    press(host, "Check the roster")
    assert host.locator("h1").inner_text() == "4 new teams, 8 new students"
    press(host, "Import")
    tokens = {row["team"].lstrip("'"): row["token"] for row in download(host, "Download as CSV")}
    with host.expect_popup() as slips:
        host.get_by_role("button", name="Slips to print").click()
    slips.value.wait_for_load_state()
    assert slips.value.locator(".team").all_inner_texts() == [name for name in TEAMS for _ in "ab"]

    # A latecomer joins by code.
    section(host, "Teams")
    press(host, "Turn joining on")
    phone.goto(f"{url}/join")
    phone.get_by_label("Join code").fill(host.locator("code.big").inner_text())
    phone.get_by_label("Team name").fill("Late")
    phone.get_by_label("Members").fill("Élève 8")
    press(phone, "Join")
    tokens["Late"] = phone.locator(".token").text_content()
    press(phone, "I have it. Sign in")
    host.reload()
    press(host, "Approve the ticked teams")

    # Play, with the projector on.
    section(host, "Overview")
    with host.expect_popup() as opened:
        host.get_by_role("link", name="Projector view").first.click()
    models = {TEAMS[0]: lambda prefix: [0], TEAMS[1]: "trigram", "Late": lambda prefix: [0, 1, 2]}
    arenas = {name: Arena(url, token=tokens[name]) for name in models}
    for name, model in models.items():
        arenas[name].play("1", model, name="first")
        opened.value.locator("#top").get_by_text(name, exact=True).wait_for()
    opened.value.close()
    press(host, "Freeze the board")
    for name, model in models.items():
        assert arenas[name].play("1", model, name="final", private=True, yes=True).score is None

    # The unveiling, which phones cannot see, and the reveal.
    section(host, "Reveal")
    host.get_by_role("button", name="End play now…").click()
    press(host, "End play")
    press(host, "Start the unveiling", "link")
    unveiled = []
    for _ in models:
        with host.expect_navigation():
            host.keyboard.press("Space")
        unveiled.append(host.locator("h1").inner_text())
    assert unveiled == [TEAMS[0], "Late", TEAMS[1]]
    assert phone.goto(f"{url}/debrief").status == 403
    press(host, "Reveal to everyone…", "link")
    host.get_by_label("I know that this cannot be undone").check()
    press(host, "Reveal to everyone")

    # The debrief and the marks.
    phone.reload()
    assert phone.locator("tbody th").all_inner_texts() == unveiled[::-1]
    press(phone, "Problem 1", "link")
    assert phone.locator(".differences .card").count() >= 4
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    press(host, "Console", "link")
    press(host, "Get the marks", "link")
    marks = [float(row["private total"]) for row in download(host, "CSV by student", "link")]
    first, second, late = (
        next(run.score for run in arena.runs() if run.split == "private")
        for arena in arenas.values()
    )
    assert marks == pytest.approx([first, first, second, second, 0, 0, 0, 0, late])
    assert not strays
