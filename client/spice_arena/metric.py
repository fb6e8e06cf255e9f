"""NDCG@5: equation 1 of Balle, Eyraud, Luque, Quattoni and Verwer (2016)."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spice_arena.ranking import BLANK, END, RANKS
from spice_arena.sequences import MAX_ALPHABET_SIZE, Targets

DISCOUNTS = 1 / np.log2(np.arange(RANKS) + 2)


def ideal_gains(targets: Targets) -> NDArray[np.float64]:
    """Give the denominator of each prefix: the gain of its five likeliest symbols, in order."""
    ordered = targets.by_falling_probability()
    rows = ordered.rows
    ranks = np.arange(len(rows)) - ordered.offsets[rows]
    counted = ranks < RANKS
    best = np.zeros((len(targets), RANKS))
    best[rows[counted], ranks[counted]] = ordered.probabilities[counted]
    return _gains(best)


class Scorer:
    """Scores rankings against one set of targets, which it indexes once."""

    def __init__(self, targets: Targets) -> None:
        keys = _keys(targets.rows, targets.symbols)
        order = np.argsort(keys)
        self._keys = keys[order]
        self._probabilities = targets.probabilities[order]
        self._ideal = ideal_gains(targets)

    def per_prefix(self, rankings: ArrayLike) -> NDArray[np.float64]:
        """Score each row of ``rankings``: one per prefix, as ``ranking.as_five`` makes them."""
        table = np.asarray(rankings).reshape(len(self._ideal), RANKS)
        wanted = _keys(np.arange(len(table))[:, None], table)
        found = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
        earned = np.where(self._keys[found] == wanted, self._probabilities[found], 0.0)
        return _gains(earned) / self._ideal

    def score(self, rankings: ArrayLike) -> float:
        """Give the mean over the prefixes. The sum is exact, so their order cannot change it."""
        return math.fsum(self.per_prefix(rankings).tolist()) / len(self._ideal)


def margin(per_prefix: NDArray[np.floating]) -> float:
    """Give half the width of the 95% interval of a mean over prefixes."""
    if len(per_prefix) < 2:
        return 0.0
    return 1.959964 * float(per_prefix.std(ddof=1)) / math.sqrt(len(per_prefix))


def top_five(scores: NDArray[np.floating]) -> list[int]:
    """Rank a score per symbol, the end last. Ties go to the end, then to the lower symbol."""
    end_first = -np.concatenate((scores[-1:], scores[:-1]))
    ranks = min(RANKS, len(scores))
    contenders = np.flatnonzero(end_first <= np.partition(end_first, ranks - 1)[ranks - 1])
    best = contenders[np.argsort(end_first[contenders], kind="stable")[:ranks]]
    ranking: list[int] = (best + END).tolist()
    return ranking


def _gains(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    gains: NDArray[np.float64] = (probabilities * DISCOUNTS).sum(axis=1)
    return gains


def _keys(rows: NDArray[np.int64], symbols: NDArray[np.integer]) -> NDArray[np.int64]:
    return rows * (MAX_ALPHABET_SIZE - BLANK) + symbols.astype(np.int64) - BLANK
