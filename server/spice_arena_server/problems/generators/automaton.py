"""A probabilistic finite automaton, deterministic or not, held as a list of arcs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import SpiceError
from spice_arena.ranking import END
from spice_arena.sequences import Sequences, Targets, offsets_of, spans
from spice_arena_server.problems.generators.model import Choices, Floats, Indices, Model

_CELLS = 4_000_000


@dataclass(frozen=True)
class Arcs:
    """Arc i leaves ``sources[i]``, emits ``symbols[i]`` and enters ``destinations[i]``.

    An arc that emits END stops the sequence. Weights count relative to the others of their source.
    """

    sources: Indices
    symbols: Indices
    destinations: Indices
    weights: Floats

    @classmethod
    def join(cls, *groups: tuple[Indices, Indices | int, Indices | int, Floats | float]) -> Self:
        """Gather groups of (sources, symbols, destinations, weights), each broadcast together."""
        spread = [[part.ravel() for part in np.broadcast_arrays(*group)] for group in groups]
        return cls(*(np.concatenate(column) for column in zip(*spread, strict=True)))

    @property
    def probabilities(self) -> Floats:
        shares: Floats = self.weights / np.bincount(self.sources, self.weights)[self.sources]
        return shares

    def mean_length(self, initial: Floats) -> float:
        """Solve for the expected number of visits to states, one of which is not a symbol."""
        n, going = len(initial), self.symbols != END
        pairs = (self.sources * n + self.destinations)[going]
        moves = np.bincount(pairs, self.probabilities[going], n * n).reshape(n, n)
        return float(np.linalg.solve(np.eye(n) - moves.T, initial).sum()) - 1

    def with_ends_everywhere(self) -> "Arcs":
        """Give a small chance of ending to each state that has none, so any length can be cut."""
        totals = np.bincount(self.sources, self.weights)
        endless = np.setdiff1d(self.sources, self.sources[self.symbols == END])
        own = (self.sources, self.symbols, self.destinations, self.weights)
        return Arcs.join(own, (endless, END, 0, totals[endless] / 1000))

    def with_mean_length(self, initial: Floats, length: float) -> "Arcs":
        """Scale the weight of every end by one factor, found by bisection."""

        def scaled(power: float) -> Arcs:
            factors = np.where(self.symbols == END, 2**power, 1)
            return replace(self, weights=self.weights * factors)

        low, high = -24.0, 24.0
        for _ in range(14):
            middle = (low + high) / 2
            if scaled(middle).mean_length(initial) > length:
                low = middle
            else:
                high = middle
        nearest = scaled(high).mean_length(initial)
        if abs(nearest - length) > 0.05 * length:
            raise SpiceError(
                f"this automaton cannot have a mean length of {length:g}; "
                f"the nearest is {nearest:.1f}"
            )
        return scaled(high)


class Automaton(Model):
    """Every state needs an arc, and a way to reach an end."""

    def __init__(self, initial: Floats, arcs: Arcs, alphabet_size: int) -> None:
        self.initial, self.alphabet_size = initial, alphabet_size
        keys = self._key(arcs.sources, arcs.symbols)
        order = np.argsort(keys, kind="stable")
        self.arcs = Arcs(
            arcs.sources[order],
            arcs.symbols[order],
            arcs.destinations[order],
            arcs.probabilities[order],
        )
        self._choices = Choices(self.arcs.sources, self.arcs.weights)
        # An emission is a state with a symbol; its arcs lie together.
        self._emissions, firsts = np.unique(keys[order], return_index=True)
        self._arcs_of = np.append(firsts, len(keys))
        self._emitted = self.arcs.symbols[firsts]
        self._emission_probabilities = np.add.reduceat(self.arcs.weights, firsts)
        self._emissions_of = offsets_of(np.bincount(self.arcs.sources[firsts]))

    @property
    def batch(self) -> int:
        deterministic = len(self._emissions) == len(self.arcs.symbols)
        if deterministic and np.count_nonzero(self.initial) == 1:
            return max(1, _CELLS // int(np.diff(self._emissions_of).max()))
        return max(1, _CELLS // len(self.arcs.symbols))

    def start(self, rng: np.random.Generator, count: int) -> Callable[[Indices], Indices]:
        states = rng.choice(len(self.initial), count, p=self.initial)

        def draw(alive: Indices) -> Indices:
            taken = self._choices.draw(rng, states[alive])
            states[alive] = self.arcs.destinations[taken]
            return self.arcs.symbols[taken]

        return draw

    def next_symbol(self, prefixes: Sequences) -> Targets:
        rows, states, weights = self._forward(prefixes)
        counts = np.diff(self._emissions_of)[states]
        emissions = spans(self._emissions_of[states], counts)
        keys, probabilities = _sum_by(
            self._key(np.repeat(rows, counts), self._emitted[emissions]),
            np.repeat(weights, counts) * self._emission_probabilities[emissions],
        )
        rows, symbols = np.divmod(keys, self.alphabet_size + 1)
        offsets = offsets_of(np.bincount(rows, minlength=len(prefixes)))
        return Targets((symbols + END).astype(np.int32), probabilities, offsets)

    def _forward(self, prefixes: Sequences) -> tuple[Indices, Indices, Floats]:
        """Run the forward algorithm on all prefixes at once. Gives (prefix, state, probability).

        Only possible states are listed, and each prefix's are scaled to sum to 1 at every step, so
        nothing underflows however long it is.
        """
        n, lengths = len(self.initial), prefixes.lengths
        starts = np.flatnonzero(self.initial)
        rows = np.repeat(np.arange(len(prefixes)), len(starts))
        states = np.tile(starts, len(prefixes))
        weights = self.initial[states]
        finished = []
        for position in range(int(lengths.max()) + 1):
            done = lengths[rows] == position
            finished.append((rows[done], states[done], weights[done]))
            rows, states, weights = rows[~done], states[~done], weights[~done]

            wanted = self._key(states, prefixes.symbols[prefixes.offsets[rows] + position])
            found = np.minimum(self._emissions.searchsorted(wanted), len(self._emissions) - 1)
            counts = self._arcs_of[found + 1] - self._arcs_of[found]
            counts[self._emissions[found] != wanted] = 0
            arcs = spans(self._arcs_of[found], counts)
            keys, weights = _sum_by(
                np.repeat(rows, counts) * n + self.arcs.destinations[arcs],
                np.repeat(weights, counts) * self.arcs.weights[arcs],
            )
            rows, states = np.divmod(keys, n)
            weights = weights / np.bincount(rows, weights)[rows]
        rows, states, weights = map(np.concatenate, zip(*finished, strict=True))
        return rows, states, weights

    def _key(self, rows: Indices, symbols: NDArray[np.integer]) -> Indices:
        return rows * (self.alphabet_size + 1) + symbols.astype(np.int64) - END


def _sum_by(keys: Indices, weights: Floats) -> tuple[Indices, Floats]:
    """Add up the weights of each key. Gives the keys in order, less any whose sum is 0."""
    if keys.max(initial=0) < 8 * len(keys):
        sums = np.bincount(keys, weights)
        distinct = np.arange(len(sums))
    else:
        distinct, groups = np.unique(keys, return_inverse=True)
        sums = np.bincount(groups, weights)
    return distinct[sums > 0], sums[sums > 0].astype(np.float64)
