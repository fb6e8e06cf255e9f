"""ALERGIA (Carrasco and Oncina 1994), which learned the automata of problems 14 and 15.

Start from the tree of all prefixes, with counts. Its root is the first kept state. Take a subtree
that hangs off a kept state: merge it into a kept state whose future looks the same, or else keep
its root too. Two frequencies f₁/n₁ and f₂/n₂ look the same if, by Hoeffding's bound,

    |f₁/n₁ − f₂/n₂| < √(½ ln(2/α)) (1/√n₁ + 1/√n₂),

and two futures do if that holds for every symbol and the end, here and in all successors.

The tree is never built. Each sequence runs through the kept states until it meets a transition that
is still undecided, and waits there: the sequences waiting at a transition are its subtree.
"""

import math

import numpy as np

from spice_arena.errors import SpiceError
from spice_arena.ranking import END
from spice_arena.sequences import Sequences
from spice_arena_server.problems.generators.automaton import Arcs
from spice_arena_server.problems.generators.model import Indices
from spice_arena_server.problems.progress import Progress, silent

# On fewer sequences than this, the test is too weak to tell states apart.
MIN_COUNT = 20
MAX_CELLS = 20_000_000
_UNDECIDED = -1

# A kept state by its number, or a subtree by the places of its sequences in the flat sample.
_Node = int | Indices


def learn(sample: Sequences, alpha: float, max_states: int, progress: Progress = silent) -> Arcs:
    """Learn a deterministic automaton that starts in state 0. Its weights are counts."""
    if max_states * sample.alphabet_size > MAX_CELLS:
        raise SpiceError(
            f"{max_states:,} states over {sample.alphabet_size:,} symbols are too many to learn; "
            f"ask for at most {MAX_CELLS // sample.alphabet_size:,} states, or a smaller alphabet"
        )
    learner = _Learner(sample, alpha, max_states)
    total = len(learner.symbols)
    while len(learner.places):
        progress("Learning the automaton", int(learner.counts.sum()), total)
        learner.decide()
    progress("Learning the automaton", total, total)
    sources, symbols = np.nonzero(learner.counts)
    return Arcs(
        sources,
        np.where(symbols == learner.end, END, symbols),
        np.maximum(learner.moves[sources, symbols], 0),
        learner.counts[sources, symbols].astype(np.float64),
    )


class _Learner:
    def __init__(self, sample: Sequences, alpha: float, max_states: int) -> None:
        self.end = sample.alphabet_size
        self.symbols = np.insert(sample.symbols, sample.offsets[1:], self.end)
        self.bound = math.sqrt(math.log(2 / alpha) / 2)
        self.kept = 1
        self.counts = np.zeros((max_states, self.end + 1), dtype=np.int64)
        self.moves = np.full(self.counts.shape, _UNDECIDED)
        # Each waiting sequence: the place of its next symbol, and the transition that it waits at.
        self.places = self.transitions = np.arange(0)
        self._run(sample.offsets[:-1] + np.arange(len(sample)), np.zeros(len(sample), dtype=int))

    def decide(self) -> None:
        """Settle the transition with most evidence, and fold its subtree into the automaton."""
        transitions, sizes = np.unique(self.transitions, return_counts=True)
        if sizes.max() < MIN_COUNT:
            self.moves.flat[transitions] = self._usual_states()[transitions % (self.end + 1)]
        elif self.kept == len(self.counts):
            for transition in transitions[sizes >= MIN_COUNT]:
                self.moves.flat[transition] = self._by_likeness(self._subtree(transition))[0]
        else:
            subtree = self._subtree(transition := transitions[sizes.argmax()])
            alike = self._by_likeness(subtree, passing=True)
            state = next((state for state in alike if self._compatible(state, subtree)), self.kept)
            self.moves.flat[transition] = state
            self.kept = max(self.kept, state + 1)
        states = self.moves.ravel()[self.transitions]
        freed = states != _UNDECIDED
        places = self.places[freed]
        self.places, self.transitions = self.places[~freed], self.transitions[~freed]
        self._run(places, states[freed])

    def _run(self, places: Indices, states: Indices) -> None:
        """Count sequences through the kept states, until each ends or has to wait."""
        all_places, all_transitions = [self.places], [self.transitions]
        while len(places):
            symbols = self.symbols[places]
            transitions = states * (self.end + 1) + symbols
            np.add.at(self.counts.ravel(), transitions, 1)
            states, places = self.moves.ravel()[transitions], places + 1
            going = states != _UNDECIDED
            waiting = ~going & (symbols != self.end)
            all_places.append(places[waiting])
            all_transitions.append(transitions[waiting])
            places, states = places[going], states[going]
        self.places, self.transitions = np.concatenate(all_places), np.concatenate(all_transitions)

    def _usual_states(self) -> Indices:
        """Give the state that each symbol most often leads to: the guess for a rare transition."""
        busiest = np.where(self.moves == _UNDECIDED, -1, self.counts).argmax(axis=0)
        usual: Indices = np.maximum(self.moves[busiest, np.arange(self.end + 1)], 0)
        return usual

    def _subtree(self, transition: int) -> Indices:
        found: Indices = self.places[self.transitions == transition]
        return found

    def _by_likeness(self, subtree: Indices, passing: bool = False) -> list[int]:
        """List the kept states, nearest first; if ``passing``, only those that could pass."""
        symbols, counts = np.unique(self.symbols[subtree], return_counts=True)
        totals = self.counts[: self.kept].sum(axis=1)
        theirs, ours = self.counts[: self.kept, symbols] / totals[:, None], counts / len(subtree)
        order = np.argsort(-np.minimum(theirs, ours).sum(axis=1), kind="stable")
        if passing:
            limits = self.bound * (totals**-0.5 + len(subtree) ** -0.5)
            order = order[(np.abs(theirs - ours).max(axis=1) < limits)[order]]
        states: list[int] = order.tolist()
        return states

    def _compatible(self, state: int, subtree: Indices) -> bool:
        pairs: list[tuple[_Node, _Node]] = [(state, subtree)]
        while pairs:
            first, second = pairs.pop()
            f1, f2 = self._counts(first), self._counts(second)
            n1, n2 = f1.sum(), f2.sum()
            if np.abs(f1 / n1 - f2 / n2).max() >= self.bound * (n1**-0.5 + n2**-0.5):
                return False
            for symbol in np.flatnonzero(np.minimum(f1, f2)[:-1] >= MIN_COUNT).tolist():
                pairs.append((self._child(first, symbol), self._child(second, symbol)))
        return True

    def _counts(self, node: _Node) -> Indices:
        if isinstance(node, int):
            counts: Indices = self.counts[node]
            return counts
        return np.bincount(self.symbols[node], minlength=self.end + 1)

    def _child(self, node: _Node, symbol: int) -> _Node:
        if not isinstance(node, int):
            places: Indices = node[self.symbols[node] == symbol] + 1
            return places
        state = int(self.moves[node, symbol])
        return self._subtree(node * (self.end + 1) + symbol) if state == _UNDECIDED else state
