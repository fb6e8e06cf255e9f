"""The organisers' 3-gram baseline (Balle, Eyraud, Luque, Quattoni and Verwer 2016), quirks and all.

A sequence is padded with two start marks and one end mark, and

    P(c | a b) = count(a b c) / count(a b).

Nothing is smoothed, and a candidate is ranked by the probability of the whole prefix followed by
it. So one unseen trigram anywhere in the prefix makes every candidate zero.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spice_arena.players.base import Player, Scores
from spice_arena.players.events import Events
from spice_arena.sequences import Sequences

Symbols = NDArray[np.integer]


class Trigram(Player):
    """Counts trigrams. It draws nothing at random, so ``seed`` has no effect."""

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, train: Sequences) -> None:
        events = Events.of(train)
        self._mark = events.mark
        last, second_last = events.windows(np.arange(len(events)), 2).T
        keys = self._keys(second_last, last, events.symbols)
        self._trigrams, self._counts = np.unique(keys, return_counts=True)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        size = self._mark + 1
        scores = np.zeros(size)
        # The last key is where the trigrams that could extend the prefix begin.
        padded = np.array([self._mark, self._mark, *prefix, 0])
        keys = self._keys(padded[:-2], padded[1:-1], padded[2:])
        places = np.minimum(self._trigrams.searchsorted(keys[:-1]), len(self._trigrams) - 1)
        if np.array_equal(self._trigrams[places], keys[:-1]):
            following = slice(*self._trigrams.searchsorted([keys[-1], keys[-1] + size]))
            counts = self._counts[following]
            scores[self._trigrams[following] % size] = counts / counts.sum()
        return scores

    def _keys(self, a: Symbols, b: Symbols, c: Symbols) -> NDArray[np.int64]:
        """Write each trigram as one number, so that those of one context sort together."""
        size = self._mark + 1
        return np.asarray((a.astype(np.int64) * size + b) * size + c, dtype=np.int64)
