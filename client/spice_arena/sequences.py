"""Sequences of symbols, and the targets of a test set, held in flat arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_ALPHABET_SIZE = 1_000_000


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    """Give where each row starts in a flat array, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def spans(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Give every index of the ranges [start, start + length), one range after another."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


@dataclass(frozen=True, eq=False, repr=False)
class Sequences(Sequence[list[int]]):
    """Reads like a list of lists of symbols. Row i is ``symbols[offsets[i]:offsets[i + 1]]``."""

    symbols: NDArray[np.int32]
    offsets: NDArray[np.int64]
    alphabet_size: int

    @classmethod
    def of(cls, rows: Iterable[Sequence[int]], alphabet_size: int) -> Self:
        """Pack lists of symbols."""
        listed = list(rows)
        symbols = np.fromiter(chain.from_iterable(listed), dtype=np.int32)
        return cls(symbols, offsets_of([len(row) for row in listed]), alphabet_size)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def take(self, rows: ArrayLike, lengths: NDArray[np.int64] | None = None) -> Self:
        """Pick rows by index, each cut to its entry in ``lengths`` if that is given."""
        picked = np.asarray(rows, dtype=np.int64)
        kept = self.lengths[picked] if lengths is None else lengths
        symbols = self.symbols[spans(self.offsets[picked], kept)]
        return type(self)(symbols, offsets_of(kept), self.alphabet_size)

    def cut(self, rng: np.random.Generator) -> tuple[Self, "Targets"]:
        """Cut each row at a uniform point, start and end included; the target is what follows."""
        lengths = self.lengths
        points = rng.integers(0, lengths + 1)
        following = np.full(len(self), -1, dtype=np.int32)
        inside = points < lengths
        following[inside] = self.symbols[(self.offsets[:-1] + points)[inside]]
        return self.take(np.arange(len(self)), points), Targets.certain(following)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> list[int]: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> list[int] | Self:
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        row = range(len(self))[index]
        symbols: list[int] = self.symbols[self.offsets[row] : self.offsets[row + 1]].tolist()
        return symbols

    def __iter__(self) -> Iterator[list[int]]:
        for start, stop in pairwise(self.offsets.tolist()):
            yield self.symbols[start:stop].tolist()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Sequences)
            and self.alphabet_size == other.alphabet_size
            and np.array_equal(self.offsets, other.offsets)
            and np.array_equal(self.symbols, other.symbols)
        )

    def __repr__(self) -> str:
        return f"<{len(self):,} sequences over {self.alphabet_size:,} symbols>"


@dataclass(frozen=True, eq=False)
class Targets:
    """One sparse distribution of the next symbol per prefix; -1 is the end. No row is empty."""

    symbols: NDArray[np.int32]
    probabilities: NDArray[np.float64]
    offsets: NDArray[np.int64]

    @classmethod
    def certain(cls, following: ArrayLike) -> Self:
        """Make the targets of real data, where one symbol is known to follow each prefix."""
        symbols = np.asarray(following, dtype=np.int32)
        return cls(symbols, np.ones(len(symbols)), np.arange(len(symbols) + 1))

    @classmethod
    def dense(cls, table: NDArray[np.float64]) -> Self:
        """Make targets from a row per prefix and a column per symbol, the end last."""
        rows, columns = np.nonzero(table)
        symbols = np.where(columns == table.shape[1] - 1, -1, columns).astype(np.int32)
        return cls(symbols, table[rows, columns], offsets_of(np.count_nonzero(table, axis=1)))

    @property
    def rows(self) -> NDArray[np.int64]:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def take(self, rows: ArrayLike) -> Self:
        """Pick rows by index."""
        picked = np.asarray(rows, dtype=np.int64)
        lengths = np.diff(self.offsets)[picked]
        entries = spans(self.offsets[picked], lengths)
        return type(self)(self.symbols[entries], self.probabilities[entries], offsets_of(lengths))

    def by_falling_probability(self) -> Self:
        """Put each row in the one order that files and digests use, and drop its zeros."""
        rows = self.rows
        order = np.lexsort((self.symbols, -self.probabilities, rows))
        order = order[self.probabilities[order] > 0]
        offsets = offsets_of(np.bincount(rows[order], minlength=len(self)))
        return type(self)(self.symbols[order], self.probabilities[order], offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1
