import math
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from spice_arena.sequences import Sequences
from spice_arena_server import addresses
from spice_arena_server.competition.acts import change_problem, change_settings
from spice_arena_server.problems.by_hand import cut_puzzles
from spice_arena_server.problems.statistics import PerTrainingSet, summarise
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.revealing import reveal
from spice_arena_server.runs.voiding import void_run
from spice_arena_server.web.pages.charts import Series, bar_chart, line_chart
from tests.support.pages import Document, Visitor
from tests.support.problems import expected_score, make_draft, served
from tests.support.season import HOSTILE_NAMES, add_teams, finish_run
from tests.support.servers import ServerThread
from tests.support.teams import Team


@pytest.fixture
def otters(server, tokens, cleanup):
    team = Team(server.url, tokens["Otters"])
    cleanup.callback(team.http.close)
    return team


def test_under_a_prefix_every_link_works_and_hostile_text_stays_text(service, cleanup):
    evil = HOSTILE_NAMES[-1]
    save_problems(service, [replace(make_draft(), title=evil, description=evil, labels=[evil] * 6)])
    change_settings(service, title=evil)
    tokens = add_teams(service, HOSTILE_NAMES)
    for name in HOSTILE_NAMES:
        for split in ("public", "private"):
            finish_run(service, name, "p", split, name=name)
    reveal(service)
    server = ServerThread(service, "/course/spice")
    cleanup.callback(server.stop)
    browser = cleanup.enter_context(Visitor(server.url)).sign_in(tokens[HOSTILE_NAMES[0]])
    assert {cookie.path for cookie in browser.cookies.jar} == {"/course/spice"}
    waiting, seen = ["/"], {"/", "/sign-out"}
    while waiting:
        reply = browser.get(path := waiting.pop())
        assert reply.status_code == 200, path
        html = reply.text if reply.headers["content-type"].startswith("text/html") else ""
        for tag, attributes in Document(html).elements:
            assert not any(name.startswith("on") or name == "style" for name in attributes), path
            assert tag != "script" or "src" in attributes, path
            for key in attributes.keys() & {"href", "src", "action", "data-events"}:
                link = attributes[key].partition("#")[0]
                assert not link or link.startswith("/course/spice/"), (path, link)
                link = link.removeprefix("/course/spice")
                if link and link not in seen and key != "data-events":
                    seen.add(link)
                    waiting.append(link)
    assert {"/docs", "/projector", "/problems/p/by-hand", "/team/runs/1"} <= seen
    for path, times in [("/", 3), ("/problems/p", 3), ("/projector", 1)]:
        text = browser.read(path).text
        assert all(text.count(name) >= times for name in HOSTILE_NAMES), path


def test_every_page_works_on_an_empty_competition(visit):
    for path in ("/", "/projector", "/problems", "/rules", "/start", "/team", "/docs"):
        assert visit("Otters").read(path).all("h1")


def test_an_unreleased_problem_is_on_no_page(service, otters, visit):
    save_problems(service, [replace(make_draft("hidden-one"), title="Surprise")])
    otters.play(otters.start("hidden-one"), steps=1)
    finish_run(service, "Otters", "hidden-one")
    change_problem(service, "hidden-one", released=False)
    browser = visit("Otters")
    for path in ("/", "/projector", "/problems", "/start", "/team"):
        assert not re.search("hidden-one|Surprise", browser.get(path).text), path
    for path in (
        "/problems/hidden-one",
        "/problems/hidden-one/by-hand",
        "/events?problem=hidden-one",
    ):
        assert browser.get(path).status_code == 404
    assert "not released" in visit("host").read("/problems/hidden-one").text


def test_the_api_gives_the_board_with_intervals_and_needs_no_token(draft, otters, visit):
    otters.play(otters.start())
    board = visit().get("/api/v1/leaderboard", params={"split": "public"}).json()
    [line] = board["standings"]
    assert (board["problems"], line["rank"], line["team"]) == (["p"], 1, "Otters")
    assert line["total"] == pytest.approx(expected_score(draft, lambda prefix: [0, 1, 2]))
    assert line["margin"] == line["margins"]["p"] > 0
    assert f"{line['total']:.4f} ±{line['margin']:.4f}" in visit().read("/").text


def test_a_team_sees_its_quota_progress_and_attempts_even_while_the_board_is_frozen(
    service, clock, draft, otters, visit
):
    change_settings(service, daily_quota=3, time_zone="Europe/Paris", freeze_at="now")
    score = otters.play(otters.start())["score"]
    void_run(service, otters.start(name="slip")["id"], "sent by mistake")
    run = otters.play(otters.start(split="private"), steps=4)
    browser = visit("Otters")
    text = browser.read("/team").text
    assert f"{score:.4f} 2 of 3 unfinished 4 of 6" in text
    assert "resets at 2027-03-02 00:00 CET" in text
    assert "voided sent by mistake" in text
    assert f"{score:.4f}" not in browser.read("/").text + visit("Herons").read("/team").text
    otters.play(run)
    assert "locked finished score secret" in browser.read("/team").text


def test_results_of_single_prefixes_open_at_the_reveal_to_their_own_team(
    service, draft, otters, visit
):
    run = otters.play(otters.start(split="private"))
    path = f"/api/v1/runs/{run['id']}/prefixes"
    assert otters.http.get(path).status_code == 403
    reveal(service)
    results = otters.http.get(path).json()
    assert [result["prefix"] for result in results] == served(draft, "private")
    assert results[0]["ranking"] == [0, 1, 2, None, None]
    assert [r["likeliest"][0] for r in results] == [(r["prefix"][-1] + 1) % 6 for r in results]
    mean = expected_score(draft, lambda prefix: [0, 1, 2], "private")
    assert np.mean([result["score"] for result in results]) == pytest.approx(mean)
    assert otters.http.get(path, params={"first": 6}).json() == results[5:]
    assert otters.http.get(path, params={"first": 7}).json() == []
    assert visit("Herons").get(f"/team/runs/{run['id']}").status_code == 404


def test_the_rules_work_the_example_out_rightly(visit):
    def gain(chances):
        return sum(chance / math.log2(rank + 2) for rank, chance in enumerate(chances))

    yours, best = gain([0.2, 0.5, 0, 0.15, 0.05]), gain([0.5, 0.2, 0.15, 0.1, 0.05])
    assert f"{yours:.3f} / {best:.3f} = {yours / best:.3f}" in visit().read("/rules").text


def test_the_api_reference_has_every_route_of_the_description(visit):
    text = visit().read("/docs").text
    assert all(path in text for path in visit().get("/openapi.json").json()["paths"])


def test_playing_by_hand_scores_beside_the_trigram_with_the_labels_shown(service, visit):
    draft = replace(make_draft(), labels=["do", "re", "mi", "fa", " ", "la"])
    save_problems(service, [draft])
    number, puzzle = next(
        (n, p) for n, p in enumerate(cut_puzzles(draft.train)) if p.trigram[0] == p.following >= 0
    )
    browser, path, miss = visit(), "/problems/p/by-hand", (puzzle.following + 1) % 6
    page = browser.read(path, puzzle=number, ranking=miss, pick=puzzle.following)
    assert "do re mi fa ␣ la end" in page.text
    assert [int(field["value"]) for field in page.all("input", name="ranking")] == [
        miss,
        puzzle.following,
    ]
    page = browser.read(path, puzzle=number, ranking=[miss, puzzle.following], done=True)
    assert re.search(r"You .* 0\.631 Trigram .* 1\.000", page.text)
    assert browser.read(path, typed="mi").all("input", name="ranking", value="2")
    assert "no symbol 'ti'" in browser.read(path, typed="ti").text
    assert "has symbols 0 to 5" in browser.read(path, pick=6).text
    change_problem(service, "p", labels_hidden=True)
    assert "0 1 2 3 4 5 end" in browser.read(path).text
    assert "mi" not in browser.read("/problems/p").text.split()


def test_the_trigram_has_not_seen_the_sequences_played_by_hand():
    train = Sequences.of([[symbol] * 9 for symbol in range(10, 110)], 110)
    inside = [puzzle for puzzle in cut_puzzles(train) if puzzle.following != -1]
    assert inside
    assert all(puzzle.following not in puzzle.trigram for puzzle in inside)


def test_a_histogram_counts_every_sequence_and_one_giant_does_not_flatten_it():
    facts = summarise(Sequences.of([[]] * 100 + [[2, 2, 0]] * 100 + [[1] * 5000], 4))
    assert facts.lengths == [("0", 100), ("1", 0), ("2", 0), ("3", 100), ("4+", 1)]
    assert facts.commonest == [(1, 5000), (2, 200), (0, 100)]


def test_a_training_set_read_in_pieces_is_the_one_that_was_stored(service, draft, monkeypatch):
    monkeypatch.setattr("spice_arena_server.problems.catalogue._PIECE_BYTES", 100)
    with service.reading() as tx:
        assert PerTrainingSet(lambda train: train)(tx, tx.competition.problem("p")) == draft.train


def test_charts_place_their_values_and_take_flat_ones():
    line = Document(line_chart([Series("a", [(0, 0), (5, 1)])], title="t", steps=True))
    assert line.all("path")[0]["d"] == "M0.0 100.0h0H100.0V0.0H100"
    bars = Document(bar_chart([("a", 10), ("b", 5)], title="t")).all("rect")
    assert [bar["height"] for bar in bars] == ["100.0%", "50.0%"]
    assert "nan" not in line_chart([Series("a", [(3, 0)])], title="t") + bar_chart(
        [("a", 0)], title="t"
    )


def test_the_projector_shows_an_address_that_phones_can_reach_or_says_there_is_none(
    service, server, visit, monkeypatch
):
    def shown(host=None):
        page = Document(visit().get("/projector", headers={"Host": host} if host else {}).text)
        return page.text, len(page.all("svg", **{"class": "qr"}))

    text, codes = shown()
    assert "Only this machine" in text
    assert codes == 0
    assert "QR code of http://lab.test:8000/" in shown("lab.test:8000")[0]

    del server.app.state.listens_everywhere
    listener = SimpleNamespace(status="LISTEN", laddr=("0.0.0.0", server.port))
    monkeypatch.setattr("psutil.Process.net_connections", lambda *_: [listener])
    monkeypatch.setattr(addresses, "network_addresses", lambda: ["192.0.2.7"])
    assert f"QR code of http://192.0.2.7:{server.port}/" in shown("localhost")[0]

    change_settings(service, address="https://course.test/spice/")
    assert "QR code of https://course.test/spice/" in shown("lab.test")[0]
