"""Counts of every n-gram up to some order, made with one sort for each order.

An n-gram is a context of n − 1 symbols and the symbol that followed. The n-grams of one order are
numbered by their place in a sorted array of keys,

    key = (number of the context among the (n − 1)-grams) × size + symbol,

so all that followed one context lies side by side. A context reaches back to the start mark of
its sequence, and no further.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spice_arena.players.events import Events


@dataclass(frozen=True, eq=False)
class Grams:
    """The n-grams of one order, and where they occur."""

    keys: NDArray[np.int64]
    counts: NDArray[np.int64]
    ends: NDArray[np.int64]
    """The events that have a context this long, in rising order."""
    numbers: NDArray[np.int32]
    """For each of ``ends``, the n-gram that ends there."""
    contexts: NDArray[np.int32]
    """For each of ``ends``, the (n − 1)-gram before it."""


def count_grams(events: Events, order: int) -> Iterator[Grams]:
    """Count the 1-grams, then the 2-grams, and so on, to ``order`` or the longest that occur."""
    ends = np.arange(len(events))
    contexts = np.zeros(len(events), dtype=np.int32)
    number_at = np.empty(len(events), dtype=np.int32)
    for length in range(order):
        if not len(ends):
            return
        keys = contexts * np.int64(events.size) + events.symbols[ends]
        distinct, numbers, counts = _number(keys)
        yield Grams(distinct, counts, ends, numbers, contexts)
        number_at[ends] = numbers
        ends = ends[events.positions[ends] >= length]
        # Before the first event this wraps round to the last, which is a mark as it should be.
        contexts = number_at[ends - 1]


class CountTable:
    """A count for each n-gram, to be looked up by prefix."""

    def __init__(self, events: Events) -> None:
        self.size = events.size
        self._keys: list[NDArray[np.integer]] = []
        self._counts: list[NDArray[np.integer]] = []

    def add_order(self, keys: NDArray[np.int64], counts: NDArray[np.int64]) -> None:
        """Keep the n-grams of the next order, in the narrowest integers that hold them."""
        contexts = len(self._keys[-1]) if self._keys else 1
        self._keys.append(keys.astype(np.min_scalar_type(contexts * self.size)))
        self._counts.append(counts.astype(np.min_scalar_type(counts.max())))

    def following(
        self, prefix: Sequence[int]
    ) -> Iterator[tuple[NDArray[np.integer], NDArray[np.float64]]]:
        """Give the symbols that followed the prefix's last 0, 1, 2 … symbols, and their counts.

        It stops at the first context that training never saw.
        """
        longest = len(self._keys) - 1
        text = np.array([self.size - 1, *prefix[max(len(prefix) - longest, 0) :]])
        # The numbers of the text's stretches of the current length, by where they start; the last
        # is the context. Only stretches that can still grow into a context are kept.
        numbers = np.zeros(len(text) + 1, dtype=np.int64)
        for keys, counts in zip(self._keys, self._counts, strict=True):
            first = int(numbers[-1]) * self.size
            start, stop = keys.searchsorted(np.array([first, first + self.size], keys.dtype))
            yield keys[start:stop] - first, counts[start:stop].astype(np.float64)

            wanted = numbers[:-1] * self.size + text[len(text) - len(numbers) + 1 :]
            numbers = keys.searchsorted(wanted.astype(keys.dtype))
            unseen = np.flatnonzero(keys.take(numbers, mode="clip") != wanted)
            if len(unseen):
                numbers, text = numbers[unseen[-1] + 1 :], text[unseen[-1] + 1 :]
            if not len(numbers):
                return


def _number(
    keys: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]:
    """Give the distinct keys, the number of each key among them, and their counts."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits < 64:
        # Sorting values is several times faster than an argsort, so the index rides in low bits.
        packed = keys << bits | np.arange(len(keys))
        packed.sort()
        order, ordered = packed & (1 << bits) - 1, packed >> bits
    else:
        order = np.argsort(keys)
        ordered = keys[order]
    is_first = np.concatenate(([True], ordered[1:] != ordered[:-1]))
    numbers = np.empty(len(keys), dtype=np.int32)
    numbers[order] = np.cumsum(is_first, dtype=np.int32) - 1
    firsts = np.flatnonzero(is_first)
    return ordered[firsts], numbers, np.diff(firsts, append=len(keys))
