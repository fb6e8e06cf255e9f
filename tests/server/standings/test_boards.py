import math
from datetime import timedelta

import numpy as np
import pytest

from spice_arena.errors import RefusedError
from spice_arena_server.competition.acts import change_problem, change_settings
from spice_arena_server.competition.visibility import HOST, VISITOR, Viewer
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.revealing import reveal
from spice_arena_server.runs.voiding import void_run
from spice_arena_server.service import Service
from spice_arena_server.standings import intervals
from spice_arena_server.standings.boards import board_for, board_for_the_room
from spice_arena_server.standings.leaderboard import leaderboard_json
from spice_arena_server.storage.backup import backup, checked, replace_contents
from spice_arena_server.storage.database import Database
from spice_arena_server.teams.accounts import change_team
from tests.support.problems import make_draft
from tests.support.season import add_teams, finish_run, quick_draft

SIZE = 100
DRAFTS = {name: quick_draft(name, SIZE, seed=seed) for seed, name in enumerate("ab")}


@pytest.fixture(autouse=True)
def competition(service, clock):
    save_problems(service, list(DRAFTS.values()))
    add_teams(service, ["Otters", "Herons", "badgers"])


def play(service, team, problem, right, split="public", **options):
    """Finish a run that scores 1 at the positions in ``right``, or the first so many, else 0."""
    truth = DRAFTS[problem].test_sets[split].targets.symbols[::-1]
    table = np.full((SIZE, 5), -2)
    rows = list(range(right) if isinstance(right, int) else right)
    table[rows, 0] = truth[rows]
    return finish_run(service, team, problem, split, table=table, **options)


def board(service, viewer=VISITOR, split="public", problem=None):
    with service.reading() as tx:
        return board_for(tx, viewer, split, problem)


def lines(*arguments, **options):
    found = board(*arguments, **options).lines
    return [(line.rank, line.tally.team.name, round(line.tally.total, 9)) for line in found]


def test_a_total_sums_the_best_runs_with_zero_for_a_problem_not_finished(service):
    for team, problem, right in [("Otters", "a", 60), ("Otters", "a", 20), ("Herons", "a", 40)]:
        play(service, team, problem, right)
    play(service, "Herons", "b", 30)
    assert lines(service) == [(1, "Herons", 0.7), (2, "Otters", 0.6)]
    assert [line.tally.finished for line in board(service).lines] == [2, 1]
    assert lines(service, problem="a") == [(1, "Otters", 0.6), (2, "Herons", 0.4)]


def test_a_tie_goes_to_who_got_there_first_and_then_by_name(service, clock):
    play(service, "Otters", "a", 50)
    clock.advance(minutes=1)
    play(service, "Herons", "a", 50)
    play(service, "badgers", "a", 50)
    clock.advance(minutes=1)
    play(service, "Otters", "a", 50)
    play(service, "Otters", "b", 0)
    assert [name for _, name, _ in lines(service)] == ["Otters", "badgers", "Herons"]


def test_practice_problems_are_shown_but_not_summed_and_unreleased_ones_are_absent(service):
    save_problems(service, [make_draft("warm-up", splits=["public"])])
    finish_run(service, "Otters", "warm-up", skill=1)
    play(service, "Otters", "a", 10)
    play(service, "Otters", "b", 20)
    play(service, "Herons", "b", 90)
    change_problem(service, "b", released=False)
    for viewer in (VISITOR, HOST):
        assert lines(service, viewer) == [(1, "Otters", 0.1)]
        assert set(board(service, viewer).lines[0].tally.best) == {"a", "warm-up"}
        assert [problem.id for problem in board(service, viewer).counted] == ["a"]
    with pytest.raises(RefusedError, match="no problem 'b'"):
        board(service, problem="b")


def test_baselines_take_no_rank_and_only_the_host_sees_a_suspended_team(service):
    play(service, "Otters", "a", 90)
    play(service, "trigram", "a", 50, baseline=True)
    play(service, "Herons", "a", 10)
    assert lines(service) == [(1, "Otters", 0.9), (None, "trigram", 0.5), (2, "Herons", 0.1)]
    change_team(service, "Otters", suspended=True)
    assert lines(service) == [(None, "trigram", 0.5), (1, "Herons", 0.1)]
    assert lines(service, HOST) == [(None, "Otters", 0.9), *lines(service)]


def test_a_frozen_board_holds_for_all_but_the_host_until_the_reveal(service, clock):
    change_settings(service, freeze_at=clock.now + timedelta(minutes=5))
    play(service, "Otters", "a", 10)
    assert board(service).frozen_at is None
    clock.advance(minutes=5)
    play(service, "Otters", "a", 80)
    assert lines(service) == [(1, "Otters", 0.1)]
    assert lines(service, HOST) == [(1, "Otters", 0.8)]
    with service.reading() as tx:
        assert board_for_the_room(tx, HOST, "public").lines[0].tally.total == 0.1
    reveal(service)
    assert lines(service) == [(1, "Otters", 0.8)]


def test_private_scores_are_the_hosts_alone_until_revealed_or_shown(service):
    play(service, "Otters", "a", 30, "private")
    team = Viewer(team=service.current().team_named("Otters"))
    assert lines(service, HOST, "private") == [(1, "Otters", 0.3)]
    for viewer in (VISITOR, team):
        with pytest.raises(RefusedError, match="secret"):
            board(service, viewer, "private")
    with pytest.raises(RefusedError, match="after the reveal"), service.reading() as tx:
        board_for_the_room(tx, HOST, "private")
    change_settings(service, show_private_scores=True, board_needs_sign_in=True)
    assert lines(service, team, "private") == [(1, "Otters", 0.3)]
    with pytest.raises(RefusedError, match="sign in"):
        board(service)


def test_an_interval_is_that_of_a_mean_and_variances_add_over_problems(service):
    play(service, "Otters", "a", 50)
    play(service, "Otters", "b", 20)
    tally = board(service).lines[0].tally
    a, b = (1.959964 * math.sqrt(p * (1 - p) / (SIZE - 1)) for p in (0.5, 0.2))
    assert tally.margins == pytest.approx({"a": a, "b": b})
    assert tally.margin == pytest.approx(math.sqrt(a**2 + b**2))


def test_the_same_gap_is_clear_on_shared_prefixes_and_too_close_on_different_ones(service):
    play(service, "Otters", "a", range(55))
    play(service, "Herons", "a", range(48))
    play(service, "badgers", "a", range(59, 100))
    _, herons, badgers = board(service).lines
    assert herons.behind.size == pytest.approx(0.07) == badgers.behind.size
    assert herons.behind.margin == pytest.approx(1.959964 * math.sqrt(0.07 * 0.93 / (SIZE - 1)))
    assert herons.behind.size < herons.tally.margin
    assert (herons.behind.too_close, badgers.behind.too_close) == (False, True)


def test_a_board_kept_up_to_date_equals_one_made_afresh(service, clock, cleanup, monkeypatch):
    monkeypatch.setattr(intervals, "MAX_KEPT_SCORES", 3 * SIZE)
    rng = np.random.default_rng(0)
    for n in range(40):
        # Some runs commit long after their time was read.
        at = clock.now + timedelta(seconds=n - 30 * (n % 7 == 0))
        team, problem = rng.choice(["Otters", "Herons", "badgers"]), rng.choice(["a", "b"])
        run = play(service, str(team), str(problem), rng.permutation(SIZE)[: 2 * n], at=at)
        if n == 25:
            void_run(service, run.id, "a test")
        if n % 3:
            board(service)
    afresh = Service(Database(service.database.url), clock)
    cleanup.callback(afresh.database.close)
    assert leaderboard_json(board(service)) == leaderboard_json(board(afresh))
    assert sum(line.tally.runs for line in board(service).lines) == 39


def test_a_run_id_used_again_after_a_restore_gets_an_interval_of_its_own(service, tmp_path):
    backup(service.database, tmp_path / "before.db")
    play(service, "Otters", "a", 50)
    assert board(service).lines[0].tally.margin > 0
    with checked(tmp_path / "before.db") as saved, saved.read() as source, service.writing() as tx:
        replace_contents(tx.sql, source)
    change_settings(service, title="Restored")
    play(service, "Otters", "a", 100)
    assert board(service).lines[0].tally.margin == 0
