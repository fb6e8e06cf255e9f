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
from spice_arena.sequences import Sequences


class Trigram(Player):
    """Counts trigrams. It draws nothing at random, so ``seed`` has no effect."""

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, train: Sequences) -> None:
        # One number serves as both marks: a start is only ever context, an end only ever follows.
        self._mark = train.alphabet_size
        ends = np.repeat(train.offsets, 2)
        keys = self._keys(np.insert(train.symbols, ends, self._mark))
        # The second mark after a sequence only pads the next one, and is no event.
        second_marks = train.offsets[1:] + 2 * np.arange(1, len(train) + 1) - 1
        self._trigrams, self._counts = np.unique(np.delete(keys, second_marks), return_counts=True)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        size = self._mark + 1
        scores = np.zeros(size)
        keys = self._keys(np.array([self._mark, self._mark, *prefix, 0]))
        places = np.minimum(self._trigrams.searchsorted(keys[:-1]), len(self._trigrams) - 1)
        if np.array_equal(self._trigrams[places], keys[:-1]):
            following = slice(*self._trigrams.searchsorted([keys[-1], keys[-1] + size]))
            counts = self._counts[following]
            scores[self._trigrams[following] % size] = counts / counts.sum()
        return scores

    def _keys(self, padded: NDArray[np.integer]) -> NDArray[np.int64]:
        """Write each trigram as one number, so that those of one context sort together."""
        digits, size = padded.astype(np.int64), self._mark + 1
        return (digits[:-2] * size + digits[1:-1]) * size + digits[2:]
