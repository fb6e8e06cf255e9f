"""Scores of single prefixes, and the 95% intervals that follow from them."""

import math
from collections import OrderedDict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from spice_arena.messages import Split
from spice_arena.metric import margin
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.runs.records import folded_rankings_of
from spice_arena_server.service import Transaction
from spice_arena_server.standings.results import Result

# 40 MB, which holds the best runs of 130 teams on 15 problems of 5,000 prefixes.
MAX_KEPT_SCORES = 10_000_000
MAX_KEPT_MARGINS = 50_000


def prefix_scores(
    tx: Transaction, run_id: int, problem_id: str, split: Split
) -> NDArray[np.float64]:
    """Score each prefix of a finished run, in the order of play. The caller checks who may see."""
    served = served_set(tx, tx.competition.problems[problem_id], split)
    return served.scorer.per_prefix(folded_rankings_of(tx, run_id))


def margin_of_sum(margins: Iterable[float]) -> float:
    """Give the margin of a total. Problems have separate test sets, so their variances add."""
    return math.hypot(*margins)


class Margins:
    """Half-widths of 95% intervals, each computed once."""

    def __init__(self) -> None:
        self._margins: dict[tuple[Result, Result | None], float] = {}
        self._scores: OrderedDict[Result, NDArray[np.float32]] = OrderedDict()
        self._kept = 0

    def of(self, tx: Transaction, result: Result, minus: Result | None = None) -> float:
        """Give the margin of a score, or of its paired difference from another on the same set."""
        key = result, minus
        found = self._margins.get(key)
        if found is None:
            scores = self._per_prefix(tx, result)
            found = margin(scores - self._per_prefix(tx, minus) if minus else scores)
            if len(self._margins) >= MAX_KEPT_MARGINS:
                self._margins.clear()
            self._margins[key] = found
        return found

    def _per_prefix(self, tx: Transaction, result: Result) -> NDArray[np.float32]:
        if result in self._scores:
            self._scores.move_to_end(result)
            return self._scores[result]
        exact = prefix_scores(tx, result.run_id, result.problem_id, result.split)
        scores = self._scores[result] = exact.astype(np.float32)
        self._kept += len(scores)
        while self._kept > MAX_KEPT_SCORES:
            self._kept -= len(self._scores.popitem(last=False)[1])
        return scores
