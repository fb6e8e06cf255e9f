"""The training sequences as one long array, and the recent past of any place in it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spice_arena.sequences import Sequences, spans

Integers = NDArray[np.integer]
Chances = NDArray[np.float32]

# Ends a sequence, and also stands for everything before the start of one.
BOUNDARY = 0
WINDOW = 80


@dataclass(frozen=True)
class Pasts:
    """Prefixes: a row of each one's last symbols, the latest first, and its whole length."""

    recent: Integers
    depth: Integers

    def __len__(self) -> int:
        return len(self.depth)


@dataclass(frozen=True)
class Stream:
    """Sequences end to end, each closed by a boundary. ``depth`` is each place's prefix length."""

    symbols: Integers
    depth: Integers

    @classmethod
    def of(cls, sequences: Sequences) -> Self:
        """Join sequences whose symbols start from 1."""
        symbols = np.insert(sequences.symbols, sequences.offsets[1:], BOUNDARY)
        depth = spans(np.zeros(len(sequences), dtype=np.int64), sequences.lengths + 1)
        narrow = np.min_scalar_type(sequences.alphabet_size - 1)
        return cls(symbols.astype(narrow), depth.astype(np.int32))

    def __len__(self) -> int:
        return len(self.symbols)

    def lagged(self, lag: int) -> Integers:
        """Give, for every place, the symbol ``lag`` places earlier in the same sequence."""
        return np.roll(self.symbols, lag) * (self.depth >= lag)

    def pasts(self, places: Integers) -> Pasts:
        """Give the prefix that ends just before each of ``places``."""
        lags = np.arange(1, WINDOW + 1)
        depth = self.depth[places]
        recent = self.symbols.take(places[:, None] - lags, mode="clip")
        return Pasts(recent * (lags <= depth[:, None]), depth)
