import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spice_arena.archive import open_archive
from spice_arena.metric import Scorer, ideal_gains, margin, top_five
from spice_arena.ranking import as_five
from spice_arena.sequences import Targets
from tests.support.problems import expected_score, make_draft

DRAFT = make_draft()


@given(st.lists(st.integers(-3, 8), max_size=8))
def test_any_ranking_scores_as_the_papers_equation_says(ranking):
    score = Scorer(DRAFT.test_sets["public"].targets).score([as_five(ranking, 6)] * 6)
    assert score == pytest.approx(expected_score(DRAFT, lambda _: ranking), abs=1e-14)


@pytest.mark.parametrize(
    ("ranking", "score"),
    [([2], 1), ([0, 0, 2], 0.5), ([99, 2], 1 / math.log2(3)), ([0, 1, 3, 4, -1, 2], 0), ([], 0)],
)
def test_a_repeat_or_a_stranger_uses_up_its_rank_and_only_five_count(ranking, score):
    assert Scorer(Targets.certain([2])).score([as_five(ranking, 5)]) == pytest.approx(score)


def test_ties_go_to_the_end_and_then_to_the_lower_symbol():
    assert top_five(np.array([0, 0, 0, 0, 0, 0.5, 0, 0])) == [5, -1, 0, 1, 2]
    assert top_five(np.array([0.7, 0.3])) == [0, -1]


def test_the_margin_is_that_of_a_95_percent_interval():
    assert margin(np.array([0.0, 1.0] * 50)) == pytest.approx(1.96 * 0.5025 / 10, rel=1e-3)


def test_recomputed_denominators_agree_with_those_of_2016(archive):
    for problem in open_archive(archive):
        for split, test_set in problem.test_sets().items():
            lines = problem.files[f"target.{split}"].read().splitlines()
            stored = [float(line.split()[0]) for line in lines[: len(test_set.targets)]]
            assert ideal_gains(test_set.targets) == pytest.approx(stored, abs=1e-11)
