"""The real challenge, played against the server."""

import re

import pytest

from spice_arena import Arena
from spice_arena.published import columns
from spice_arena_server.problems.importing import import_archive
from spice_arena_server.runs.baselines import play_baseline
from spice_arena_server.runs.records import find_runs
from spice_arena_server.teams.accounts import add_team
from tests.support.servers import ServerThread
from tests.support.teams import Team, code_of


@pytest.fixture(scope="module")
def url(archive, module_service):
    import_archive(module_service, archive)
    server = ServerThread(module_service)
    yield server.url
    server.stop()


@pytest.fixture
def team(url, module_service, request):
    return Team(url, add_team(module_service, request.node.name).token)


def test_problem_0_is_served_from_its_last_line_as_in_2016(team):
    first = team.http.get("/data/0.spice.public.test").text
    second = team.submit(first, 1, problem="0")
    third = team.submit(second, 2, problem="0")
    assert [first, second, third] == [
        "7 3 0 3 0 1 3 3\n",
        "2 3 3\n",
        "12 3 1 0 0 1 0 1 3 0 2 0 1\n",
    ]


def test_the_constant_ranking_scores_the_same_on_every_transport(team):
    def constant(prefix):
        return [3, 0, 1, 2]

    for transport in ("websocket", "http"):
        Arena(team.url, team.token, transport=transport).play("0", constant, name=transport)
    last = team.script_of_2016("7 3 0 3 0 1 3 3", constant, problem="0")
    (score,) = {run["score"] for run in team.runs()}
    assert len(team.runs()) == 3
    assert score == pytest.approx(0.8506415521, abs=5e-11)
    assert float(last.split()[-1]) == pytest.approx(0.85064155226946, abs=1e-8)


def test_a_participant_trains_plays_and_finds_the_published_score_on_the_board(team):
    arena = Arena(team.url, team.token)
    run = arena.play("4", "trigram")
    assert run.score == pytest.approx(columns()["trigram_public"].scores["4"], abs=1e-6)
    (standing,) = [s for s in arena.leaderboard().standings if s.team == arena.team().name]
    assert (standing.total, standing.scores) == (run.score, {"4": run.score})
    assert f"{run.score:.4f}" in team.http.get("/").text


def test_the_trigram_baseline_gets_its_known_private_scores(url, module_service):
    known = {"4": 0.527960, "6": 0.670952, "7": 0.440477, "15": 0.250623}
    play_baseline(module_service, "trigram", list(known))
    with module_service.reading() as tx:
        scores = {
            run.problem_id: run.score for run in find_runs(tx, split="private", name="trigram")
        }
    assert scores == pytest.approx(known, abs=1e-6)


def test_the_first_prefix_files_of_2016_start_the_right_runs(archive, team):
    files = sorted((archive.parent / "first-prefixes-2016").glob("*.test"))
    if not files:
        pytest.skip("the folder first-prefixes-2016 is not beside the archive")
    # Problem 12 is not imported from a copy of the archive that lacks its training file.
    imported = {problem["id"] for problem in team.http.get("/api/v1/problems").json()}
    files = [file for file in files if file.name.split(".")[0] in imported]
    assert len(files) >= 19
    for file in files:
        problem, _, split, _ = file.name.split(".")
        reply = team.submit(file.read_text(), 1, problem=problem, name=split)
        if problem != "7":
            assert code_of(reply) is None
            continue
        address = re.search(rf"download a good one from .*?(\S+{split}\.test\S+)", reply)[1]
        good = team.http.get(address.replace("YOUR_TOKEN", team.token)).text
        assert code_of(team.submit(good, 1, problem=problem, name=split)) is None
    started = [f"{run['problem']}.spice.{run['split']}.test" for run in team.runs()]
    assert started == [file.name for file in files]
    assert all(run["name"] == run["split"] for run in team.runs())
