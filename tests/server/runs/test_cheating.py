"""No way round the rules, against a real server process."""

import itertools
import json

import pytest
from websockets.exceptions import InvalidStatus

from spice_arena_server.problems.store import save_problems
from spice_arena_server.teams.accounts import add_team
from tests.support.problems import expected_score, make_draft, served
from tests.support.servers import ServerProcess
from tests.support.teams import RIVAL_RANKINGS, Team, code_of, exchange, race

DRAFT = make_draft()
PUBLIC, PRIVATE = served(DRAFT), served(DRAFT, "private")


@pytest.fixture(scope="module")
def another_team(module_service, tmp_path_factory):
    save_problems(module_service, [DRAFT])
    server = ServerProcess(module_service, tmp_path_factory.mktemp("log") / "log")
    numbers = itertools.count()
    yield lambda: Team(server.url, add_team(module_service, f"Team {next(numbers)}").token)
    server.stop()


@pytest.fixture
def team(another_team):
    return another_team()


@pytest.mark.parametrize("position", [4, 6, 7, 0, -1, 2**70])
def test_skipping_ahead_is_refused_on_every_transport(team, position):
    run = team.play(team.start(), steps=2)
    assert code_of(team.answer(run, position)) == "wrong_position"
    assert code_of(team.submit(PUBLIC[3], position)) == "wrong_position"
    with team.socket(run) as socket:
        assert json.loads(socket.recv())["position"] == 3
        assert code_of(exchange(socket, position)) == "wrong_position"
        assert exchange(socket, 3)["prefix"] == PUBLIC[3]


def test_a_right_guess_at_an_unseen_prefix_gets_the_same_reply_as_a_wrong_one(team):
    team.script_of_2016(PRIVATE[0], steps=2)
    assert team.submit(PRIVATE[4], 5) == team.submit([5, 5, 5], 5)


def test_the_first_answer_stands(team):
    run = team.play(team.start(), steps=3)
    assert code_of(team.answer(run, 2, [2, 1, 0])) == "already_answered"
    assert code_of(team.submit(PUBLIC[1], 2, "2 1 0")) == "already_answered"
    assert team.answer(run, 2)["prefix"] == PUBLIC[2]
    finished = team.play(run)
    assert finished["score"] == pytest.approx(expected_score(DRAFT, lambda _: [0, 1, 2]))
    assert code_of(team.answer(run, 6, [1])) == "already_answered"
    assert team.answer(run, 6) == {
        key: finished[key] for key in ("position", "prefix", "finished", "score")
    }


def test_the_score_comes_with_the_last_ranking_and_never_earlier(team):
    run = team.play(team.start(), steps=5)
    assert run["score"] is None
    assert team.runs()[0]["score"] is None
    assert team.play(run)["score"] > 0


def test_another_teams_run_does_not_exist(team, another_team):
    run, rival = team.play(team.start(), steps=2), another_team()
    assert code_of(rival.answer(run, 3)) == "not_found"
    assert code_of(rival.http.get(f"/api/v1/runs/{run['id']}")) == "not_found"
    assert code_of(rival.submit(PUBLIC[2], 3)) == "not_found"
    with pytest.raises(InvalidStatus, match="404"):
        rival.socket(run)
    assert rival.runs() == []
    assert team.runs()[0]["position"] == 3


def test_an_open_private_run_is_never_restarted(team):
    run = team.play(team.start(split="private", name="first"), steps=2)
    again = team.start(split="private", name="second")
    assert (again["id"], again["name"], again["position"]) == (run["id"], "second", 3)


def test_there_is_no_second_private_run_and_no_score(team):
    assert team.play(team.start(split="private"))["score"] is None
    assert code_of(team.start(split="private")) == "locked"
    assert code_of(team.start(split="private", name="other")) == "locked"
    assert code_of(team.submit(PRIVATE[0], 1, name="other")) == "locked"
    assert code_of(team.submit(PRIVATE[0], 1, "5")) == "already_answered"
    assert [run["score"] for run in team.runs()] == [None]


def test_a_finished_private_run_locks_public_runs_even_on_an_open_socket(team):
    public = team.play(team.start(), steps=1)
    with team.socket(public) as socket:
        socket.recv()
        assert exchange(socket, 2)["position"] == 3
        team.play(team.start(split="private"))
        assert code_of(exchange(socket, 3)) == "locked"
        assert exchange(socket, 2)["position"] == 3
    assert code_of(team.start(name="later")) == "locked"
    assert code_of(team.submit(PUBLIC[0], 1, name="later")) == "locked"


@pytest.mark.parametrize("position", [1, 3, 6])
def test_of_sixteen_racing_answers_exactly_one_wins(team, position):
    run = team.play(team.start(), steps=position - 1)
    replies = race(lambda ranking: team.answer(run, position, ranking), RIVAL_RANKINGS)
    codes = [code_of(reply) for reply in replies]
    assert sorted(codes, key=bool) == [None] + ["already_answered"] * 15
    assert (
        team.answer(run, position, RIVAL_RANKINGS[codes.index(None)]) == replies[codes.index(None)]
    )


def test_sixteen_racing_starts_make_one_private_run(team):
    runs = race(lambda n: team.start(split="private", name=f"try{n}"), range(16))
    assert {run["id"] for run in runs} == {run["id"] for run in team.runs()}
    assert len(team.runs()) == 1


def test_of_sixteen_racing_starts_of_one_name_exactly_one_wins(team):
    codes = [code_of(reply) for reply in race(lambda _: team.start(), range(16))]
    assert sorted(codes, key=bool) == [None] + ["name_taken"] * 15


def test_a_start_that_races_the_lock_leaves_no_public_run_open(team):
    private = team.play(team.start(split="private"), steps=5)
    race(lambda n: team.answer(private, 6) if n == 8 else team.start(name=f"r{n}"), range(16))
    assert "open" not in {run["state"] for run in team.runs()}


@pytest.mark.parametrize(
    ("ranking", "cause"),
    [
        ([], "is empty"),
        ([1, 1], "holds 1 more than once"),
        ([6], "holds 6, but problem p has symbols 0 to 5; the end of a sequence is -1"),
        ([-2], "holds -2, but"),
        ([0, 1, 2, 3, 4, 5], "holds 6 symbols"),
    ],
)
def test_a_bad_ranking_is_refused_by_name_and_costs_nothing(team, ranking, cause):
    run = team.play(team.start(), steps=1)
    assert f"ranking for prefix 2 {cause}" in team.answer(run, 2, ranking)["error"]["message"]
    assert team.runs()[0]["position"] == 2


def test_only_the_first_prefix_is_to_be_had_before_a_run(team):
    assert team.http.get("/data/p.spice.private.test").text.split()[1:] == list(
        map(str, PRIVATE[0])
    )
    for part in ("prefix.public", "prefix.private", "target.public", "target.private"):
        assert code_of(team.http.get(f"/data/p.spice.{part}")) == "secret"
