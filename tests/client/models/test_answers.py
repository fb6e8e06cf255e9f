import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spice_arena import ModelError
from spice_arena.models import Ranker

SCORES = [0.1, 0.0, 0.3, 0.0, 0.05, 0.15, 0.4]
BEST = [-1, 2, 5, 0, 4]


def ranking_of(answer, alphabet_size=6):
    return Ranker(lambda prefix: answer, alphabet_size)([1, 2])


@pytest.mark.parametrize(
    "answer",
    [
        BEST,
        [*BEST, 1, 3],
        tuple(BEST),
        iter(BEST),
        np.array(BEST, dtype=np.int8),
        list(np.array(BEST)),
        SCORES,
        [0.1, 0, 0.3, 0, 0.05, 0.15, 0.4],
        [math.log(score) if score else -math.inf for score in SCORES],
        np.array([SCORES], dtype=np.float32),
        Counter({0: 2, 2: 6, 4: 1, 5: 3, -1: 8}),
        dict(zip(np.array([0, 1, 2, 3, 4, 5, -1]), np.array(SCORES), strict=True)),
    ],
)
def test_every_kind_of_answer_gives_the_same_plain_ranking(answer):
    ranking = ranking_of(answer)
    assert (ranking, set(map(type, ranking))) == (BEST, {int})


def test_tensors_are_answers_too():
    torch = pytest.importorskip("torch")
    scores = torch.tensor(SCORES, requires_grad=True)
    for answer in (scores, scores.bfloat16()[None], list(scores), torch.tensor(BEST)):
        assert ranking_of(answer) == BEST


@given(st.lists(st.sampled_from([0.0, 0.25, 0.5, 7.5]), min_size=2, max_size=12))
def test_ties_go_to_the_end_and_then_to_the_lower_symbol(scores):
    size = len(scores) - 1
    by_symbol = dict(zip([*range(size), -1], scores, strict=True))
    wanted = sorted(by_symbol, key=lambda symbol: (-by_symbol[symbol], symbol))[:5]
    assert ranking_of(scores, size) == ranking_of(by_symbol, size) == wanted


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([], "is empty"),
        ({}, "is empty"),
        (None, "is None; return integers"),
        ([1, 2, 1], "holds 1 more than once"),
        ([0, 6], "holds 6, .* the end of a sequence is -1"),
        ({0: 1.0, 6: 0.0}, "holds 6, .* the end of a sequence is -1"),
        (np.argsort(SCORES), "holds 6, .* the end of a sequence is -1"),
        ([5, 4, 3, 2, 1, 0, 0], "If these integers are scores, return them as floats"),
        ([*SCORES[:6], math.nan], "NaN as the score of the end"),
        ({3: math.nan, 1: 1.0}, "NaN as the score of symbol 3"),
        (SCORES[:6], "holds 6 floats, but scores must be 7"),
        ([3.0, 1.0], "If these floats are symbols"),
        ([3.0, 1.0, 0.0, 2.0, 4.0, 5.0, -1.0], "could be a ranking or scores"),
        ([(1, 0.5), (2, 0.3)], r"dict\(pairs\)"),
        (np.zeros((3, 7)), r"shape \(3, 7\)"),
        ({1, 2}, "no order"),
        ([True, False], "return integers"),
        (["1", "2"], "return integers"),
        ([1, [2, 3]], "return integers"),
        ({"1": 0.5}, "from symbols, which are integers"),
        ({1: "0.5"}, "to scores, which are numbers"),
    ],
)
def test_a_faulty_or_ambiguous_answer_is_refused_with_its_cause(answer, cause):
    with pytest.raises(ModelError, match=rf"answer for the prefix \[1, 2\] .*{cause}"):
        ranking_of(answer)


@pytest.mark.parametrize("kind", [int, float])
def test_an_argsort_is_never_taken_for_scores(kind):
    with pytest.raises(ModelError, match="argsort of scores, return the scores themselves"):
        ranking_of(np.argsort(np.sin(np.arange(21))).astype(kind), 20)
    assert ranking_of([2.0, 0.0, 1.0], 2) == [0, -1, 1]


def test_a_model_cannot_change_the_callers_prefix():
    prefix = [1]
    Ranker(lambda given: [given.pop()], 6)(prefix)
    assert prefix == [1]
