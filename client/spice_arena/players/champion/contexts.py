"""Count experts: how often each symbol followed the same context in training.

A context is a set of lags: (1, 2) is the trigram's, and (1, 3) skips a symbol. Lag 0 stands for the
length of the prefix. Nothing is smoothed here, since the judge learns how far to trust each count.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from spice_arena.players.champion.stream import WINDOW, Integers, Pasts, Stream

CONTEXTS: tuple[tuple[int, ...], ...] = (
    *(tuple(range(1, order + 1)) for order in (0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 24, 40)),
    *(tuple(range(order + 1)) for order in (0, 1, 2, 4)),
    *((2,), (2, 3), (2, 3, 4), (2, 3, 4, 5, 6)),
    *((3,), (1, 3), (1, 3, 4), (1, 3, 4, 5, 6)),
    *((1, 4), (1, 2, 4), (1, 2, 4, 5, 6)),
)

# A context's hash is the sum of its symbols, each times the random number of its lag.
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=WINDOW + 1, dtype=np.uint64)
_HASHING = _MULTIPLIERS[:, None] * np.array(
    [[lag in lags for lags in CONTEXTS] for lag in range(WINDOW + 1)]
)


class Contexts:
    """A sorted table per expert. A key is a context's hash, with a symbol in its lowest bits."""

    def __init__(self, stream: Stream, size: int) -> None:
        self._low = np.uint64(2 ** size.bit_length() - 1)
        self._tables = []
        for hashes in _hashes(stream):
            keys = np.sort(hashes & ~self._low | stream.symbols.astype(np.uint64))
            firsts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1], [True])))
            self._tables.append((keys[firsts[:-1]], firsts.astype(np.int32)))

    def count(self, pasts: Pasts, candidates: Integers) -> tuple[Integers, Integers, Integers]:
        """Give each candidate's count, each context's total, and how many symbols made it up.

        The last axis of each runs over the experts.
        """
        hashes = np.column_stack((pasts.depth, pasts.recent)).astype(np.uint64) @ _HASHING
        counts = np.zeros((len(CONTEXTS), *candidates.shape), dtype=np.int32)
        totals, kinds = np.zeros((2, len(CONTEXTS), len(pasts)), dtype=np.int32)
        symbols = candidates.astype(np.uint64)
        for expert, context in enumerate(hashes.T & ~self._low):
            keys, before = self._tables[expert]
            first, stop = keys.searchsorted(context[:, None] | np.array([0, self._low], "u8")).T
            totals[expert], kinds[expert] = before[stop] - before[first], stop - first
            seen = np.flatnonzero(stop > first)
            wanted = context[seen, None] | symbols[seen]
            found = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
            counts[expert, seen] = (before[found + 1] - before[found]) * (keys[found] == wanted)
        return counts.transpose(1, 2, 0), totals.T, kinds.T


def _hashes(stream: Stream) -> Iterator[NDArray[np.uint64]]:
    """Hash every place for each expert in turn, building on the last where that is possible."""
    hashes, included = np.zeros(len(stream), dtype=np.uint64), set[int]()
    for lags in CONTEXTS:
        if not included.issubset(lags):
            hashes[:], included = 0, set()
        for lag in set(lags) - included:
            column = stream.lagged(lag) if lag else stream.depth
            hashes += column.astype(np.uint64) * _MULTIPLIERS[lag]
        included = set(lags)
        yield hashes
