"""Traces of a random reactive system, in the manner of RERS (Howar et al. 2014): problems 6 and 9.

The system is a Mealy machine. A state accepts a few of the inputs, and answers each with a fixed
output and a move to a fixed state. A trace is input, output, input, output …, with the inputs
chosen at random, and may end whenever the system is waiting for an input.
"""

import numpy as np

from spice_arena.errors import SpiceError
from spice_arena.ranking import END
from spice_arena_server.problems.generators.automaton import Arcs, Automaton
from spice_arena_server.problems.generators.model import deal, dirichlet
from spice_arena_server.problems.options import ReactiveOptions

ACCEPTED_INPUTS = 4


def random_system(options: ReactiveOptions, rng: np.random.Generator) -> Automaton:
    """Draw a system. The inputs are the lower symbols and the outputs the rest."""
    inputs = options.inputs or (options.alphabet + 1) // 2
    outputs = options.alphabet - inputs
    if outputs < 1:
        raise SpiceError(
            f"{inputs} inputs leave no output in an alphabet of {options.alphabet}; "
            "ask for fewer inputs or a larger alphabet"
        )
    n = options.states or max(150, options.alphabet // 4)
    accepted = min(inputs, ACCEPTED_INPUTS)
    waiting = np.arange(n)
    # Each accepted input leads to a state of its own, which can only emit the output.
    answering = n + np.arange(n * accepted).reshape(n, accepted)
    answers = inputs + rng.permutation(np.resize(rng.permutation(outputs), n * accepted))
    following = rng.integers(0, n, (n, accepted))
    # A ring through all states keeps a trace from being trapped in a few.
    following[:, 0] = (waiting + 1) % n
    odds_of_input = dirichlet(rng, n, accepted) * options.length / 2
    arcs = Arcs.join(
        (waiting[:, None], deal(rng, n, accepted, inputs), answering, odds_of_input),
        (answering, answers.reshape(n, accepted), following, 1.0),
        (waiting, END, 0, 1.0),
    )
    initial = np.zeros(n + n * accepted)
    initial[0] = 1
    system = Automaton(initial, arcs, options.alphabet)
    system.labels = [f"in{i + 1}" for i in range(inputs)] + [f"out{i + 1}" for i in range(outputs)]
    return system
