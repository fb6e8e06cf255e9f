"""What a training set looks like. Nothing here reads a test set."""

import gzip
import io
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from spice_arena.formats import read_sequences
from spice_arena.sequences import Sequences, offsets_of
from spice_arena_server.competition.state import Problem
from spice_arena_server.problems.catalogue import gzipped_train
from spice_arena_server.service import Transaction

BINS = 24
COMMONEST = 48

T = TypeVar("T")

# Parsing takes ten times the size of the text, so it is done in pieces, for one set at a time.
_PIECE_BYTES = 1 << 19
_reading = threading.Lock()


class PerTrainingSet(Generic[T]):
    """Something small that is worked out from a training set, once."""

    def __init__(self, work: Callable[[Sequences], T]) -> None:
        self._work = work
        self._done: dict[str, T] = {}

    def __call__(self, tx: Transaction, problem: Problem) -> T:
        digest = problem.train.sha256 if problem.train else ""
        if digest not in self._done:
            with _reading:
                if digest not in self._done:
                    self._done[digest] = self._work(_read_in_pieces(tx, problem))
        return self._done[digest]


def _read_in_pieces(tx: Transaction, problem: Problem) -> Sequences:
    symbols, lengths = bytearray(), []
    with gzip.open(io.BytesIO(gzipped_train(tx, problem))) as file:
        file.readline()
        while lines := file.readlines(_PIECE_BYTES):
            header = b"%d %d\n" % (len(lines), problem.alphabet_size)
            piece = read_sequences(b"".join([header, *lines]), f"{problem.id}.spice.train")
            symbols += piece.symbols.tobytes()
            lengths.append(piece.lengths)
    offsets = offsets_of(np.concatenate(lengths))
    return Sequences(np.frombuffer(symbols, np.int32), offsets, problem.alphabet_size)


@dataclass(frozen=True)
class Statistics:
    symbols: int
    distinct: int
    mean_length: float
    longest: int
    # How many sequences have each range of lengths, and how often each common symbol occurs.
    lengths: list[tuple[str, int]]
    commonest: list[tuple[int, int]]


def summarise(train: Sequences) -> Statistics:
    lengths = train.lengths
    counts = np.zeros(train.alphabet_size, np.int64)
    np.add.at(counts, train.symbols, 1)
    order = np.argsort(-counts, kind="stable")[: min(COMMONEST, np.count_nonzero(counts))]
    return Statistics(
        symbols=len(train.symbols),
        distinct=int(np.count_nonzero(counts)),
        mean_length=float(lengths.mean()),
        longest=int(lengths.max()),
        lengths=_length_bins(train),
        commonest=list(zip(order.tolist(), counts[order].tolist(), strict=True)),
    )


statistics = PerTrainingSet(summarise)


def _length_bins(train: Sequences) -> list[tuple[str, int]]:
    """Bin the lengths. The longest hundredth shares the last bin, or it would flatten the rest."""
    lengths = train.lengths
    shortest, usual = int(lengths.min()), math.ceil(np.quantile(lengths, 0.99))
    width = math.ceil((usual - shortest + 1) / BINS)
    last = (usual - shortest) // width + 1
    counts = np.bincount(np.minimum((lengths - shortest) // width, last)).tolist()
    bins = []
    for number, count in enumerate(counts):
        low = shortest + number * width
        label = f"{low}+" if number == last else f"{low}–{low + width - 1}" if width > 1 else low
        bins.append((str(label), count))
    return bins
