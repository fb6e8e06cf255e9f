"""Symbols renumbered by falling frequency, so that "the commonest n" is simply "below n"."""

import numpy as np
from numpy.typing import NDArray

from spice_arena.players.base import Scores
from spice_arena.sequences import Sequences

# The LSTM lumps all codes from the last of these classes on. The counts tell them apart.
CLASSES = 1024


class Codes:
    """Code 0 is the end of a sequence. All symbols that training never saw share the last code."""

    def __init__(self, train: Sequences) -> None:
        counts = np.bincount(train.symbols, minlength=train.alphabet_size)
        seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        self.size = len(seen) + 2
        self.alphabet_size = train.alphabet_size
        self._of = np.full(train.alphabet_size + 1, self.size - 1, dtype=np.int32)
        self._of[np.append(train.alphabet_size, seen)] = np.arange(len(seen) + 1)
        self._sharers = np.bincount(self._of)[self._of]

        self.counts = np.concatenate(([len(train)], counts[seen], [0.5]))
        self.classes = np.arange(self.size).clip(max=CLASSES - 1)
        # Each code's part of its class.
        self.shares = self.counts / np.bincount(self.classes, self.counts)[self.classes]

    def encode(self, sequences: Sequences) -> Sequences:
        return Sequences(self._of[sequences.symbols], sequences.offsets, self.size)

    def decode(self, table: NDArray[np.floating]) -> Scores:
        """Turn rows of weights by code into probabilities by symbol, the end last."""
        scores: Scores = table[:, self._of] / self._sharers
        scores /= scores.sum(axis=1, keepdims=True)
        return scores
