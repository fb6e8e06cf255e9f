"""The players and the published figures, on the real data."""

from functools import cache

import numpy as np
import pytest

from spice_arena import published
from spice_arena.archive import open_archive
from spice_arena.metric import Scorer, top_five
from spice_arena.sequences import Sequences
from tests.client.players.samples import fitted

TRAINABLE = [str(number) for number in range(16) if number != 12]
TRIGRAM_PRIVATE = {"4": 0.527960, "6": 0.670952, "7": 0.440477, "15": 0.250623}


@cache
def problems(archive):
    return {problem.id: problem for problem in open_archive(archive)}


def score(player, test_set):
    return Scorer(test_set.targets).score([top_five(player(each)) for each in test_set.prefixes])


def figure(column, problem_id):
    return published.columns()[f"{column}_public"].scores[problem_id]


@pytest.mark.parametrize("problem_id", TRAINABLE)
def test_the_trigram_scores_as_the_organisers_did_to_six_decimals(archive, problem_id):
    problem = problems(archive)[problem_id]
    player = fitted("trigram", problem.train())
    assert round(score(player, problem.test_set("public")), 6) == figure("trigram", problem_id)
    if problem_id in TRIGRAM_PRIVATE:
        assert round(score(player, problem.test_set("private")), 6) == TRIGRAM_PRIVATE[problem_id]


@pytest.mark.parametrize("problem_id", ["0", "4", "8"])
def test_random_averages_within_a_hundredth_of_the_published_column(archive, problem_id):
    test_set = problems(archive)[problem_id].test_set("public")
    scores = [score(fitted("random", test_set.prefixes, seed=s), test_set) for s in range(10)]
    assert np.mean(scores) == pytest.approx(figure("rand", problem_id), abs=0.01)


@pytest.mark.parametrize(
    ("name", "column", "budget"),
    [
        ("ngrams", "ngrams", {}),
        ("spectral", "spectral", {}),
        ("xgboost", "xgb", {"rounds": 4, "depth": 6, "events": 10_000}),
        ("lstm", "rnn", {"units": 96, "embedding": 32, "steps": 200, "batch": 32, "rate": 0.02}),
        ("hybrid", "hybrid5", {}),
    ],
)
def test_a_small_budget_nearly_reaches_the_paper_on_the_verbs(archive, name, column, budget):
    problem = problems(archive)["4"]
    player = fitted(name, problem.train(), **budget)
    assert score(player, problem.test_set("public")) > figure(column, "4") - 0.02


def test_a_2016_problem_is_known_by_its_public_prefixes_in_any_order(archive):
    for problem in problems(archive).values():
        assert published.identify(problem.test_set("public").prefixes[::-1]) == problem.id
    assert published.identify(problems(archive)["4"].test_set("public").prefixes[1:]) is None


def test_other_data_is_no_2016_problem():
    assert published.identify(Sequences.of([[0, 1], []], 4)) is None


@pytest.mark.parametrize(
    ("column", "printed"),
    [("rand", 2.910), ("ngrams", 9.090), ("comb1", 9.155), ("comb2", 9.272), ("hybrid3", 10.045)],
)
def test_the_published_columns_add_up_to_the_totals_that_the_paper_prints(column, printed):
    scores = published.columns()[f"{column}_public"].scores
    assert sum(scores.values()) - scores["0"] == pytest.approx(printed, abs=0.008)


def test_the_ten_finalists_come_in_order():
    totals = [finalist.total for finalist in published.finalists()]
    assert (len(totals), published.finalists()[0].team) == (10, "shib")
    assert totals == sorted(totals, reverse=True)
