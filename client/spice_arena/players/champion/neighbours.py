"""Places in training whose past resembles a prefix, even where it differs here and there.

Each view sorts all places by a few of the symbols before them. A prefix is looked up in every view,
and the places beside it are compared with it in full. One changed symbol spoils some views but
seldom all: the idea of spaced seeds in protein search.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spice_arena.players.champion.stream import Integers, Pasts, Stream

# The lags that each view sorts by, in order. Apart from the first view, they are arbitrary.
VIEWS = (
    (1, 2, 3, 4, 5, 6, 7, 8),
    (2, 3, 4, 5, 6, 7, 8, 9),
    (1, 3, 4, 6, 7, 9, 10, 12),
    (1, 2, 4, 5, 8, 10, 11, 13),
    (1, 2, 3, 6, 9, 11, 14, 15),
    (1, 3, 5, 7, 11, 13, 16, 17),
    (2, 4, 6, 8, 10, 12, 14, 16),
    (2, 3, 5, 9, 12, 13, 18, 19),
    (4, 5, 6, 7, 10, 11, 15, 20),
    (1, 4, 7, 8, 14, 17, 19, 21),
    (3, 8, 9, 10, 15, 16, 18, 22),
    (2, 7, 12, 15, 17, 20, 23, 24),
    (5, 6, 13, 14, 18, 21, 23, 25),
    (8, 9, 10, 11, 12, 13, 14, 15),
    (14, 15, 16, 17, 18, 19, 20, 21),
    (1, 20, 21, 22, 24, 25, 26, 27),
    (9, 5, 2, 8, 1, 6, 19, 7),
    (4, 9, 3, 1, 11, 7, 12, 17),
    (9, 12, 11, 7, 3, 18, 2, 5),
    (2, 1, 3, 13, 10, 19, 26, 5),
    (10, 13, 27, 22, 11, 7, 4, 1),
    (4, 29, 2, 5, 13, 6, 15, 20),
    (14, 12, 23, 26, 8, 5, 22, 3),
    (18, 4, 5, 15, 1, 3, 17, 13),
)
PER_VIEW = 20
COMPARED = 32
KEPT = 48

# The latest 2, 5, 10, 18 and 32 lags. A match scores once in each, so recent ones count for more.
_HORIZONS = np.array([2**lags - 1 for lags in (2, 5, 10, 18, COMPARED)], dtype=np.uint32)


@dataclass(frozen=True)
class Matches:
    """A row of earlier places per prefix. Bit k of ``bits`` is set if they agree at lag k + 1."""

    bits: NDArray[np.uint32]
    following: Integers
    # The length of the prefix, less that of the earlier one.
    shift: Integers


class Neighbours:
    """A sorted array per view. A key is the view's symbols, with the place in its lowest bits."""

    def __init__(self, stream: Stream, size: int) -> None:
        self._stream = stream
        self._symbol_bits, self._place_bits = (size - 1).bit_length(), len(stream).bit_length()
        lagged = cache(stream.lagged)
        places = np.arange(len(stream), dtype=np.uint64)
        self._views = [np.sort(self._keys([*map(lagged, lags)]) | places) for lags in VIEWS]
        # Row p is the symbols before place p, the latest first, and takes no memory.
        backwards = np.pad(stream.symbols[::-1], (0, COMPARED))
        self._pasts = sliding_window_view(backwards, COMPARED)[:0:-1]

    def find(self, pasts: Pasts) -> Matches:
        """Give the KEPT most similar places for each prefix."""
        places = np.sort(self._beside(pasts), axis=1)
        bits = pack(self._pasts[places] == pasts.recent[:, None, :COMPARED], pasts.depth[:, None])
        # A place that several views found counts once.
        bits[:, 1:][places[:, 1:] == places[:, :-1]] = 0
        # The column breaks ties, so that every processor keeps the same places.
        width = places.shape[1]
        order = similarity(bits).astype(np.int32) * width + np.arange(width, dtype=np.int32)
        best = np.sort(order, axis=1)[:, -KEPT:] % width
        bits, places = np.take_along_axis(bits, best, 1), np.take_along_axis(places, best, 1)
        shift = pasts.depth[:, None] - self._stream.depth[places]
        return Matches(bits, self._stream.symbols[places], shift)

    def _beside(self, pasts: Pasts) -> Integers:
        place_mask = np.uint64(2**self._place_bits - 1)
        around = np.arange(PER_VIEW) - PER_VIEW // 2
        keys = self._keys([pasts.recent.T[lags - 1] for lags in np.transpose(VIEWS)])
        found = []
        for view, key in zip(self._views, keys, strict=True):
            middle = (view.searchsorted(key) + view.searchsorted(key | place_mask)) // 2
            found.append(view.take(middle[:, None] + around, mode="clip"))
        return np.asarray(np.hstack(found) & place_mask, dtype=np.int32)

    def _keys(self, columns: list[Integers]) -> NDArray[np.uint64]:
        """Pack as many of the columns as leave room for a place."""
        keys = np.zeros(columns[0].shape, dtype=np.uint64)
        for column in columns[: (64 - self._place_bits) // self._symbol_bits]:
            keys <<= self._symbol_bits
            np.bitwise_or(keys, column, out=keys)
        keys <<= self._place_bits
        return keys


def echoes(pasts: Pasts) -> Matches:
    """Compare each prefix with its own latest KEPT places, where repeats and copies show."""
    shift = np.broadcast_to(np.arange(1, KEPT + 1), (len(pasts), KEPT))
    earlier = sliding_window_view(pasts.recent, COMPARED, axis=1)[:, 1 : KEPT + 1]
    bits = pack(earlier == pasts.recent[:, None, :COMPARED], pasts.depth[:, None] - shift)
    return Matches(bits, pasts.recent[:, :KEPT], shift)


def pack(agree: NDArray[np.bool_], depth: Integers) -> NDArray[np.uint32]:
    """Turn the last axis into bits, ignoring whatever lies before the start of a sequence."""
    bits = np.packbits(agree, axis=None, bitorder="little").view("<u4").reshape(agree.shape[:-1])
    inside = (1 << np.clip(depth + 1, 0, COMPARED).astype(np.int64)) - 1
    return np.asarray(bits & inside.astype(np.uint32))


def similarity(bits: NDArray[np.uint32]) -> Integers:
    """Score matches roughly, to pick those that the judge will look at."""
    scores: Integers = np.sum([np.bitwise_count(bits & lags) for lags in _HORIZONS], 0, np.uint8)
    return scores
