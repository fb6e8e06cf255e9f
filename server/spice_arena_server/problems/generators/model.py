"""What every generator makes, and the sampling that they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import SpiceError
from spice_arena.ranking import END
from spice_arena.sequences import Sequences, Targets, offsets_of
from spice_arena_server.problems.progress import Progress, silent

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]

# A target lists every symbol that can follow, so states are kept narrow in a large alphabet.
MAX_WIDTH = 250
MAX_TARGET_ENTRIES = 20_000_000
MAX_SYMBOLS = 200_000_000
_BATCH = 50_000


class Model(ABC):
    """A distribution over sequences."""

    alphabet_size: int
    labels: list[str] | None = None

    @abstractmethod
    def start(self, rng: np.random.Generator, count: int) -> Callable[[Indices], Indices]:
        """Begin ``count`` sequences. The result draws the next symbol of those that it is given."""

    @abstractmethod
    def next_symbol(self, prefixes: Sequences) -> Targets:
        """Give the exact distribution of what follows each prefix, in a batch of a safe size."""

    @property
    @abstractmethod
    def batch(self) -> int:
        """How many prefixes ``next_symbol`` may be given at once."""

    def sample(
        self, rng: np.random.Generator, count: int, progress: Progress = silent
    ) -> Sequences:
        """Draw whole sequences."""
        symbols, lengths, room = [], [], MAX_SYMBOLS
        for done in range(0, count, _BATCH):
            progress("Sampling", done, count)
            part = self._sample_batch(rng, min(_BATCH, count - done), room)
            symbols.append(part.symbols)
            lengths.append(part.lengths)
            room -= len(part.symbols)
        progress("Sampling", count, count)
        offsets = offsets_of(np.concatenate(lengths))
        return Sequences(np.concatenate(symbols), offsets, self.alphabet_size)

    def targets(self, prefixes: Sequences, progress: Progress = silent) -> Targets:
        """Give the exact distribution of what follows each prefix, the end included."""
        # Prefixes of like length go together, as a batch takes as many steps as its longest.
        order = np.argsort(prefixes.lengths, kind="stable")
        parts, entries = [], 0
        for done in range(0, len(order), self.batch):
            progress("Computing targets", done, len(order))
            parts.append(self.next_symbol(prefixes.take(order[done : done + self.batch])))
            entries += len(parts[-1].symbols)
            if entries > MAX_TARGET_ENTRIES:
                raise SpiceError(
                    f"the targets would hold over {MAX_TARGET_ENTRIES:,} probabilities; "
                    "ask for a smaller test set, a smaller alphabet or a sparser model"
                )
        progress("Computing targets", len(order), len(order))
        joined = Targets(
            np.concatenate([part.symbols for part in parts]),
            np.concatenate([part.probabilities for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        )
        return joined.take(np.argsort(order))

    def _sample_batch(self, rng: np.random.Generator, count: int, room: int) -> Sequences:
        """Advance every unfinished sequence by one symbol at a time."""
        draw = self.start(rng, count)
        alive = np.arange(count)
        lengths = np.zeros(count, dtype=np.int64)
        steps = []
        while len(alive):
            drawn = draw(alive)
            going = drawn != END
            alive = alive[going]
            lengths[alive] += 1
            steps.append((alive.astype(np.int32), drawn[going].astype(np.int32)))
            room -= len(alive)
            if room < 0:
                raise too_many_symbols()
        offsets = offsets_of(lengths)
        symbols = np.empty(offsets[-1], dtype=np.int32)
        for position, (rows, column) in enumerate(steps):
            symbols[offsets[rows] + position] = column
        return Sequences(symbols, offsets, self.alphabet_size)


def too_many_symbols() -> SpiceError:
    return SpiceError(
        f"that would be over {MAX_SYMBOLS:,} symbols; ask for fewer or shorter sequences"
    )


class Choices:
    """Many finite distributions laid end to end, so that one search draws from them all."""

    def __init__(self, rows: Indices, probabilities: Floats) -> None:
        """``rows`` is sorted and skips no row, and the probabilities of a row sum to 1."""
        self._bounds = np.cumsum(probabilities)
        offsets = offsets_of(np.bincount(rows))
        self._first, self._last = offsets[:-1], offsets[1:] - 1

    def draw(self, rng: np.random.Generator, rows: Indices) -> Indices:
        """Give the index of one entry of each row."""
        found = np.searchsorted(self._bounds, rows + rng.random(len(rows)), side="right")
        # Rounding in the running sum could otherwise reach into a neighbouring row.
        return np.minimum(np.maximum(found, self._first[rows]), self._last[rows])


def deal(rng: np.random.Generator, hands: int, size: int, cards: int) -> Indices:
    """Give each hand ``size`` different cards out of ``cards``, using as many cards as possible."""
    per_pack = cards // size
    spare = np.arange(0)
    packs = []
    for _ in range(-(-hands // per_pack)):
        # What the last pack left over is dealt first.
        pack = np.concatenate((spare, rng.permutation(np.setdiff1d(np.arange(cards), spare))))
        packs.append(pack[: per_pack * size].reshape(per_pack, size))
        spare = pack[per_pack * size :]
    return np.concatenate(packs)[:hands]


def dirichlet(rng: np.random.Generator, rows: int, size: int, concentration: float = 1.0) -> Floats:
    """Draw distributions, a row each, with no probability so small that it could round to 0."""
    drawn = np.maximum(rng.dirichlet(np.full(size, concentration), rows), 1e-12)
    normalised: Floats = drawn / drawn.sum(axis=1, keepdims=True)
    return normalised


def enough_states(usual: int, alphabet_size: int) -> int:
    """Choose a number of states that can emit the whole alphabet between them."""
    return max(usual, -(-alphabet_size // MAX_WIDTH))
