import numpy as np
import pytest

from spice_arena.errors import RefusedError
from spice_arena.ranking import BLANK
from spice_arena_server.competition.visibility import HOST, VISITOR, Viewer
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.revealing import reveal
from spice_arena_server.standings.debrief import compare, shake_up
from tests.support.season import add_problems, add_teams, finish_run, quick_draft

DRAFT = quick_draft("1", size=200)
PREFIXES = list(DRAFT.test_sets["private"].prefixes)[::-1]
TARGETS = DRAFT.test_sets["private"].targets.symbols[::-1]
SHORT = np.array([len(prefix) < 18 for prefix in PREFIXES])


def right_on(service, team, rows):
    """Finish a private run that scores 1 on ``rows``, and 0 elsewhere."""
    table = np.full((len(rows), 5), BLANK)
    table[:, 0] = (TARGETS + ~rows) % 20
    return finish_run(service, team, "1", "private", table=table)


@pytest.fixture
def runs(service):
    save_problems(service, [DRAFT])
    add_teams(service, ["Short", "Long", "All"])
    return right_on(service, "Short", SHORT), right_on(service, "Long", ~SHORT)


def comparison(service, viewer=HOST, *ids):
    with service.reading() as tx:
        return compare(tx, viewer, "1", "private", *ids)


def test_the_shake_up_counts_places_among_teams_on_both_boards(service):
    add_problems(service, 1, size=200)
    skills = {"A": (0.9, 0.2), "B": (0.6, 0.5), "C": (0.3, 0.8), "Late": (None, 1)}
    add_teams(service, skills)
    for team, pair in skills.items():
        for split, skill in zip(("public", "private"), pair, strict=True):
            if skill:
                finish_run(service, team, "1", split, skill=skill)
    finish_run(service, "trigram", "1", "private", baseline=True, skill=0.65)
    with service.reading() as tx:
        placings = shake_up(tx, HOST)
    assert [(p.rank, p.team, p.public_rank, p.climb, p.baselines_beaten) for p in placings] == [
        (1, "Late", None, 0, ["trigram"]),
        (2, "C", 3, 2, ["trigram"]),
        (3, "B", 2, 0, []),
        (4, "A", 1, -2, []),
    ]


def test_scores_by_length_show_where_each_run_is_right(service, runs):
    found = comparison(service, HOST, runs[0].id, runs[1].id)
    assert found.wins == [SHORT.sum(), (~SHORT).sum()]
    assert sum(group.prefixes for group in found.by_length) == 200
    for group in found.by_length:
        rows = [group.shortest <= len(prefix) <= group.longest for prefix in PREFIXES]
        share = SHORT[rows].mean()
        assert (group.first, group.second) == pytest.approx((share, 1 - share))
        assert group.all_teams == pytest.approx(0.5)


def test_the_mean_of_all_teams_takes_in_a_new_run(service, runs):
    comparison(service)
    right_on(service, "All", SHORT | ~SHORT)
    assert all(g.all_teams == pytest.approx(2 / 3) for g in comparison(service).by_length)


def test_the_greatest_differences_are_real_prefixes_with_their_targets(service, runs):
    sides = comparison(service, HOST, runs[0].id, runs[1].id).differences
    for winner, side in enumerate(sides):
        assert len(side) == 4
        for each in side:
            target = TARGETS[each.position - 1]
            assert (each.prefix, each.target) == (PREFIXES[each.position - 1], [(target, 1)])
            assert (each.rankings[winner][0], each.scores) == (target, [1 - winner, winner])


def test_only_the_host_is_debriefed_before_the_reveal(service, runs):
    teams = {name: Viewer(service.current().team_named(name)) for name in ("Short", "Long")}
    for viewer in (VISITOR, *teams.values()):
        with pytest.raises(RefusedError, match="secret"):
            comparison(service, viewer)
        with pytest.raises(RefusedError, match="secret"), service.reading() as tx:
            shake_up(tx, viewer)
    reveal(service)
    assert [comparison(service, viewer).first.team for viewer in teams.values()] == list(teams)
    with pytest.raises(RefusedError, match="run 99 is not on the private board"):
        comparison(service, VISITOR, 99)
