"""What a training set looks like. Nothing here reads a test set."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from spice_arena.sequences import Sequences
from spice_arena_server.competition.state import Problem
from spice_arena_server.problems.catalogue import load_train
from spice_arena_server.service import Transaction

BINS = 24
COMMONEST = 48

T = TypeVar("T")

# Any visitor can have a training set read, so only one is in memory at a time.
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
                    self._done[digest] = self._work(load_train(tx, problem))
        return self._done[digest]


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
