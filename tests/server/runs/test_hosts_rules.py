"""The rules that the host sets or invokes: times, quotas, approval, tokens, voiding, the reveal."""

from datetime import timedelta
from functools import partial

import pytest
from websockets.exceptions import ConnectionClosed

from spice_arena.models import load_model, prepare
from spice_arena_server.competition.acts import change_problem, change_settings
from spice_arena_server.runs import rules
from spice_arena_server.runs.baselines import play_baseline
from spice_arena_server.runs.records import find_runs
from spice_arena_server.runs.revealing import reveal
from spice_arena_server.runs.voiding import void_run
from spice_arena_server.teams.accounts import change_team, rotate_token
from tests.support.problems import expected_score, served
from tests.support.teams import Team, code_of, exchange, line_of, race

pytestmark = pytest.mark.usefixtures("clock", "draft")


def test_no_run_starts_before_the_opening(service, clock, team):
    change_settings(service, time_zone="Europe/Paris", opens_at="2027-03-01 10:30")
    assert team.start()["error"]["message"] == "play opens at 2027-03-01 10:30 CET"
    assert team.runs() == []
    clock.advance(minutes=30)
    assert team.start()["position"] == 1


def test_closing_stops_new_runs_and_gives_open_ones_ten_minutes(service, clock, team):
    change_settings(service, closes_at=clock.now + timedelta(minutes=5))
    run = team.play(team.start(split="private"), steps=2)
    clock.advance(minutes=5)
    assert code_of(team.start()) == "closed"
    assert team.start(split="private", name="resumed")["position"] == 3
    clock.advance(minutes=9, seconds=59)
    assert team.answer(run, 3)["position"] == 4
    clock.advance(seconds=1)
    assert code_of(team.answer(run, 4)) == "closed"
    assert team.answer(run, 3)["position"] == 4


def test_extra_time_is_for_one_team(service, clock, server, team, new_team):
    change_settings(service, closes_at=clock.now)
    change_team(service, "Otters", extra_minutes=20)
    clock.advance(minutes=19)
    assert code_of(new_team(server, "Herons").start()) == "closed"
    run = team.play(team.start(), steps=2)
    clock.advance(minutes=11)
    assert code_of(team.answer(run, 3)) == "closed"


def test_the_quota_counts_runs_started_in_the_competitions_day(service, clock, team):
    change_settings(service, daily_quota=2, time_zone="Asia/Tokyo")
    first = team.start(name="a")
    assert code_of(team.start(name="a")) == "name_taken"
    team.start(name="b")
    assert "resets at 2027-03-02 00:00 JST" in team.start(name="c")["error"]["message"]
    assert team.start(split="private")["position"] == 1
    void_run(service, first["id"], "a crash")
    assert team.start(name="c")["position"] == 1
    clock.advance(hours=5, minutes=59)
    assert code_of(team.start(name="d")) == "quota"
    clock.advance(minutes=1)
    assert team.start(name="d")["position"] == 1


def test_racing_starts_cannot_exceed_the_quota(service, team):
    change_settings(service, daily_quota=3)
    race(lambda n: team.start(name=f"r{n}"), range(16))
    assert len(team.runs()) == 3


def test_a_private_run_needs_approval(service, team):
    change_team(service, "Otters", approved=False)
    assert code_of(team.start(split="private")) == "not_approved"
    assert team.start()["position"] == 1


@pytest.mark.parametrize(
    ("act", "code"),
    [
        (lambda service: rotate_token(service, "Otters"), "bad_token"),
        (lambda service: change_team(service, "Otters", suspended=True), "suspended"),
    ],
)
def test_rotation_and_suspension_take_hold_on_an_open_socket(service, team, act, code):
    with team.socket(team.start()) as socket:
        socket.recv()
        assert [exchange(socket, n)["position"] for n in (1, 2)] == [2, 3]
        act(service)
        assert code_of(exchange(socket, 3)) == code
        with pytest.raises(ConnectionClosed):
            socket.recv(30)
    with service.reading() as tx:
        assert find_runs(tx)[0].answered == 2


def test_a_new_token_keeps_the_teams_runs(service, team):
    run = team.play(team.start(), steps=2)
    renewed = Team(team.url, f" {rotate_token(service, 'otters').token.upper()}")
    assert renewed.play(run)["finished"]


def test_a_problem_that_is_withdrawn_cannot_be_played_or_fetched(service, team):
    run = team.play(team.start(), steps=2)
    change_problem(service, "p", released=False)
    assert code_of(team.answer(run, 3)) == "not_found"
    assert code_of(team.http.get("/data/p.spice.train")) == "not_found"
    assert team.http.get("/api/v1/problems").json() == []


def test_voiding_keeps_the_record_and_gives_back_the_attempt(service, team):
    public = team.play(team.start(), steps=2)
    private = team.play(team.start(split="private"))
    voided = void_run(service, private["id"], "wrong model")
    assert (voided.state, voided.score, voided.answered) == ("voided", None, 6)
    assert "wrong model" in team.answer(private, 1)["error"]["message"]
    assert team.play(public)["finished"]
    again = team.start(split="private")
    assert (again["position"], again["id"] != private["id"]) == (1, True)


def test_a_void_that_races_the_last_ranking_leaves_no_score_and_no_lock(service, team):
    for attempt in range(5):
        run = team.play(team.start(split="private"), steps=5)
        race(
            lambda act: act(),
            [partial(team.answer, run, 6), partial(void_run, service, run["id"], "x")],
        )
        assert team.runs()[-1]["state"] == "voided"
        assert team.start(name=f"after{attempt}")["state"] == "open"


def test_the_reveal_ends_play_and_opens_the_secrets(service, draft, team):
    public = team.play(team.start(), steps=2)
    other = team.play(team.start(name="done"))
    reveal(service)
    assert team.answer(public, 2)["position"] == 3
    assert code_of(team.answer(public, 3)) == "closed"
    assert code_of(team.start(name="late")) == "closed"
    assert team.answer(other, 6)["score"] == other["score"]
    assert team.http.get("/data/p.spice.prefix.private").text.splitlines()[-1] == line_of(
        served(draft, "private")[0]
    )
    assert len(team.http.get("/data/p.spice.target.private").text.splitlines()) == 6


def test_a_reveal_that_races_the_last_ranking_reports_what_really_happened(service, team):
    run = team.play(team.start(split="private"), steps=5)
    reply, unfinished = race(
        lambda act: act(), [partial(team.answer, run, 6), partial(reveal, service)]
    )
    outcome = (code_of(reply), len(unfinished), team.runs()[0]["state"])
    assert outcome in [(None, 0, "finished"), ("closed", 1, "open")]


@pytest.mark.parametrize("act", [reveal, partial(change_settings, show_private_scores=True)])
def test_a_private_score_shows_once_the_host_opens_it(service, draft, team, act):
    team.play(team.start(split="private"))
    act(service)
    right = expected_score(draft, lambda _: [0, 1, 2], "private")
    assert team.runs()[0]["score"] == pytest.approx(right)


def test_the_reveal_lists_unfinished_private_runs_and_asks_first(service, team, spice_server):
    team.play(team.start(split="private"), steps=2)
    refused = spice_server("reveal", typed="n\n")
    assert "Otters on problem p, 2 of 6 answered" in refused.stderr
    assert (refused.returncode, service.current().revealed_at) == (1, None)
    assert spice_server("reveal", "--yes").returncode == 0
    assert service.current().revealed_at is not None


def test_too_many_open_runs_stop_public_runs_only(team, monkeypatch):
    monkeypatch.setattr(rules, "MAX_OPEN_RUNS", 2)
    first, _ = team.start(name="a"), team.start(name="b")
    assert code_of(team.start(name="c")) == "too_many"
    team.play(first)
    assert team.start(name="c")["position"] == 1
    assert team.start(split="private")["position"] == 1


def test_a_baseline_scores_as_a_team_with_the_same_model_would(service, draft, team):
    assert play_baseline(service, "trigram") == ["p"]
    assert play_baseline(service, "trigram") == []
    trigram = prepare(load_model("trigram"), draft.train)
    with service.reading() as tx:
        scores = {run.split: run.score for run in find_runs(tx)}
    assert scores == pytest.approx(
        {split: expected_score(draft, trigram, split) for split in scores}
    )
    assert scores["public"] == team.play(team.start(), trigram)["score"]
    assert len(scores) == 2
