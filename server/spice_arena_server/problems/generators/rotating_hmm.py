"""The non-stationary HMM of problems 1 to 3 (Balle et al. 2016, section 2).

A point h starts uniformly in [0, 1) and moves by h ← h + φ mod 1. The state is which of n equal
intervals holds h, and each state has its own distribution of symbols. The states are no Markov
chain: the start fixes them all. So a prefix is evidence about the start, and the target comes from
a posterior over the arcs of starting points that give the same states.
"""

from collections.abc import Callable

import numpy as np

from spice_arena.ranking import END
from spice_arena.sequences import Sequences, Targets
from spice_arena_server.problems.generators.model import (
    MAX_WIDTH,
    Choices,
    Floats,
    Indices,
    Model,
    deal,
    dirichlet,
    enough_states,
)
from spice_arena_server.problems.options import RotatingHmmOptions

_CELLS = 2_000_000


class RotatingHmm(Model):
    """``emissions`` has a row per state. A sequence ends with probability ``stop`` at each step."""

    def __init__(self, emissions: Floats, rotation: float, stop: float) -> None:
        self.emissions, self.rotation, self.stop = emissions, rotation, stop
        self.states, self.alphabet_size = emissions.shape
        self._rows, self._symbols = np.nonzero(emissions)
        self._probabilities = emissions[self._rows, self._symbols]
        self._choices = Choices(self._rows, self._probabilities)

    @property
    def batch(self) -> int:
        return max(1, _CELLS // max(len(self._symbols), self.alphabet_size))

    def start(self, rng: np.random.Generator, count: int) -> Callable[[Indices], Indices]:
        points = rng.random(count)

        def draw(alive: Indices) -> Indices:
            here = points[alive]
            points[alive] = (here + self.rotation) % 1
            states = (here * self.states).astype(np.int64) % self.states
            symbols = self._symbols[self._choices.draw(rng, states)]
            return np.where(rng.random(len(alive)) < self.stop, END, symbols)

        return draw

    def next_symbol(self, prefixes: Sequences) -> Targets:
        states = np.empty((len(prefixes), self.states))
        lengths = prefixes.lengths
        for length in np.unique(lengths).tolist():
            alike = np.flatnonzero(lengths == length)
            step = max(1, _CELLS // ((length + 1) * self.states))
            for rows in np.split(alike, range(step, len(alike), step)):
                states[rows] = self._next_state(prefixes.take(rows).symbols.reshape(len(rows), -1))
        table = np.zeros((len(prefixes), self.alphabet_size + 1))
        # Summed in a fixed order: a matrix product's last bits depend on the number of threads.
        np.add.at(table.T, self._symbols, (states[:, self._rows] * self._probabilities).T)
        table *= 1 - self.stop
        table[:, -1] = self.stop
        return Targets.dense(table)

    def _next_state(self, prefixes: np.ndarray) -> Floats:
        """Give the posterior of the state that follows each of some prefixes of one length.

        Write the start as (j + f) / n, with j whole and f in [0, 1). The state at step t is
        j + ⌊f + n t φ⌋ mod n, which rises by one as f passes a single point. Sweeping f over those
        points in order visits every arc, and changes one factor of the likelihood at a time.
        """
        n, length = self.states, prefixes.shape[1]
        fractions, turns = np.modf(np.arange(length + 1) * self.rotation % 1 * n)
        states = (np.arange(n)[:, None] + turns.astype(np.int64)) % n
        # Step 0 has its point at f = 1, where the sweep ends, so it is never passed.
        passed = np.argsort(-fractions[1:], kind="stable") + 1
        widths = np.diff(1 - fractions[passed], prepend=0, append=1)

        def factors(in_states: Indices) -> Floats:
            """Indexed by prefix, j and step. The step still to come has emitted nothing."""
            found = np.ones((len(prefixes), n, length + 1))
            found[:, :, :-1] = self.emissions[in_states[:, :-1], prefixes[:, None, :]]
            return found

        def swept(before: np.ndarray, after: np.ndarray) -> np.ndarray:
            changes = (after - before)[:, :, passed]
            return np.cumsum(np.dstack((before.sum(axis=2), changes)), axis=2)

        before, after = factors(states), factors((states + 1) % n)
        # Zero factors are counted apart, since a logarithm of 0 could not be taken away again.
        ruled_out = swept((before == 0).astype(int), (after == 0).astype(int)) > 0
        logs = swept(np.log(before + (before == 0)), np.log(after + (after == 0)))
        logs[ruled_out | (widths == 0)] = -np.inf
        arcs = np.exp(logs - logs.max(axis=(1, 2), keepdims=True)) * widths

        turned = np.cumsum(np.concatenate(([0], passed == length))) > 0
        stayed, moved = arcs[:, :, ~turned].sum(axis=2), arcs[:, :, turned].sum(axis=2)
        posterior = np.roll(stayed + np.roll(moved, 1, axis=1), states[0, -1], axis=1)
        normalised: Floats = posterior / posterior.sum(axis=1, keepdims=True)
        return normalised


def random_rotating_hmm(options: RotatingHmmOptions, rng: np.random.Generator) -> RotatingHmm:
    """Draw the emissions from a Dirichlet distribution, and φ if it is not given."""
    states = options.states or enough_states(8, options.alphabet)
    width = min(options.alphabet, MAX_WIDTH)
    emissions = np.zeros((states, options.alphabet))
    emitted = deal(rng, states, width, options.alphabet)
    np.put_along_axis(emissions, emitted, dirichlet(rng, states, width, options.concentration), 1)
    # Near 0 the state hardly moves, and the last few symbols would say all there is to know.
    rotation = options.rotation or rng.uniform(0.1, 0.9)
    return RotatingHmm(emissions, rotation, 1 / (options.length + 1))
