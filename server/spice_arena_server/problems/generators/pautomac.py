"""Random machines in the manner of PAutomaC (Verwer, Eyraud and de la Higuera 2014): problem 12.

The symbol sparsity is the share of the alphabet that a state can emit, and the transition sparsity
the share of the states that it can move to. Probabilities are drawn from a flat Dirichlet
distribution. Every state can stop, which is what lets the mean length be set.
"""

import numpy as np

from spice_arena.errors import SpiceError
from spice_arena.ranking import END
from spice_arena_server.problems.generators.automaton import Arcs, Automaton
from spice_arena_server.problems.generators.model import (
    MAX_WIDTH,
    Indices,
    deal,
    dirichlet,
    enough_states,
)
from spice_arena_server.problems.options import PautomacOptions

MAX_ARCS = 2_000_000


def random_machine(options: PautomacOptions, rng: np.random.Generator) -> Automaton:
    """Draw a deterministic automaton, a non-deterministic one, or an HMM."""
    n, alphabet = options.states or enough_states(60, options.alphabet), options.alphabet
    width = min(MAX_WIDTH, max(2, round(0.4 * alphabet)))
    if options.symbol_sparsity:
        width = max(1, round(options.symbol_sparsity * alphabet))
    fan = min(n, 2)
    if options.transition_sparsity:
        fan = max(1, round(options.transition_sparsity * n))
    if (arcs := n * width * (1 if options.machine == "dpfa" else fan)) > MAX_ARCS:
        raise SpiceError(
            f"that machine would have {arcs:,} transitions, and the limit is {MAX_ARCS:,}; "
            "ask for fewer states or a lower sparsity"
        )

    # The axes are state, emitted symbol and successor.
    symbols = deal(rng, n, width, alphabet)[:, :, None]
    emissions = dirichlet(rng, n, width)[:, :, None]
    if options.machine == "dpfa":
        reach = fan if options.transition_sparsity else n
        picks = rng.integers(0, reach, (n, width))
        picks[:, 0] = 0
        destinations = np.take_along_axis(_successors(rng, n, 1, reach)[:, 0], picks, 1)[:, :, None]
        fan, moves = 1, np.ones((n, width, 1))
    else:
        # What makes an HMM is that the move does not depend on the symbol.
        tables = 1 if options.machine == "hmm" else width
        destinations = _successors(rng, n, tables, fan)
        moves = dirichlet(rng, n * tables, fan).reshape(n, tables, fan)

    initial = np.zeros(n)
    initial[rng.choice(n, fan, replace=False)] = dirichlet(rng, 1, fan)[0]
    states = np.arange(n)
    machine = Arcs.join(
        (states[:, None, None], symbols, destinations, emissions * moves),
        (states, END, 0, rng.gamma(2.0, size=n)),
    )
    return Automaton(initial, machine.with_mean_length(initial, options.length), alphabet)


def _successors(rng: np.random.Generator, n: int, tables: int, fan: int) -> Indices:
    """Draw ``fan`` different states for each state and table.

    A state's very first successor is the next state, so that every state can reach every other.
    """
    steps = np.array([rng.choice(n, fan, replace=False) for _ in range(n * tables)])
    steps = steps.reshape(n, tables, fan)
    steps[:, 0] += 1 - steps[:, 0, :1]
    successors: Indices = (np.arange(n)[:, None, None] + steps) % n
    return successors
