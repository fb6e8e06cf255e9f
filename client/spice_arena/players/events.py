"""Training data as learners see it: one event for each symbol, and one for each sequence's end."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import ModelError
from spice_arena.sequences import Sequences, offsets_of


@dataclass(frozen=True, eq=False)
class Events:
    """``symbols[i]`` came after a prefix of ``positions[i]`` symbols.

    The number ``mark``, one past the alphabet, is the end of a sequence where it is predicted and
    the start of one where it is context. So the context of event i is simply what lies before it.
    """

    symbols: NDArray[np.int32]
    positions: NDArray[np.int32]
    offsets: NDArray[np.int64]
    mark: int

    @classmethod
    def of(cls, train: Sequences) -> Self:
        """Lay the sequences end to end."""
        if not len(train):
            raise ModelError("there are no training sequences to learn from")
        symbols = np.insert(train.symbols, train.offsets[1:], train.alphabet_size)
        offsets = offsets_of(train.lengths + 1)
        positions = np.arange(len(symbols)) - np.repeat(offsets[:-1], train.lengths + 1)
        return cls(symbols, positions.astype(np.int32), offsets, train.alphabet_size)

    @property
    def size(self) -> int:
        """How many outcomes there are: the alphabet, and the end."""
        return self.mark + 1

    def windows(self, chosen: NDArray[np.int64], width: int) -> NDArray[np.int32]:
        """Give the last ``width`` symbols before each chosen event, the latest first."""
        back = np.arange(1, width + 1)
        inside = back <= self.positions[chosen, None]
        earlier = self.symbols.take(chosen[:, None] - back, mode="clip")
        return np.where(inside, earlier, self.mark).astype(np.int32)

    def test_weights(self) -> NDArray[np.float32]:
        """Weigh each event as test prefixes are drawn: one a sequence. The mean weight is 1."""
        lengths = np.diff(self.offsets)
        return np.repeat(lengths.mean() / lengths, lengths).astype(np.float32)

    def __len__(self) -> int:
        return len(self.symbols)
