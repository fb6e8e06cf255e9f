"""A random profile HMM: a stand-in for the protein families of problems 7 and 10.

A family is a row of columns, each with its own distribution of residues. A member mostly emits one
residue a column, but now and then skips a column or inserts a residue of no column.
"""

import numpy as np

from spice_arena.ranking import END
from spice_arena_server.problems.generators.automaton import Arcs, Automaton
from spice_arena_server.problems.generators.model import MAX_WIDTH, deal, dirichlet
from spice_arena_server.problems.options import ProteinFamilyOptions


def random_family(options: ProteinFamilyOptions, rng: np.random.Generator) -> Automaton:
    """Draw a family. State i is about to emit column i, and the last state ends the sequence."""
    n, width = round(options.length), min(options.alphabet, MAX_WIDTH)
    columns = np.arange(n)[:, None]
    residues = deal(rng, n, width, options.alphabet)
    profile = dirichlet(rng, n, width, options.concentration)
    half = options.indels / 2
    arcs = Arcs.join(
        (columns, residues, columns + 1, profile * (1 - options.indels)),
        (columns, residues, columns, half / width),
        (columns[:-1], residues[1:], columns[1:] + 1, profile[1:] * half),
        (np.array([n]), END, 0, 1.0),
    )
    initial = np.zeros(n + 1)
    initial[0] = 1
    return Automaton(initial, arcs, options.alphabet)
