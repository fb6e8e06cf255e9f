"""Each generator against an independent route: plain loops over paths, arcs or starting points."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from scipy import stats

from spice_arena.errors import SpiceError
from spice_arena.sequences import Sequences
from spice_arena_server.problems.generators import alergia
from spice_arena_server.problems.generators.automaton import Arcs, Automaton
from spice_arena_server.problems.generators.pautomac import random_machine
from spice_arena_server.problems.generators.protein_family import random_family
from spice_arena_server.problems.generators.reactive import random_system
from spice_arena_server.problems.generators.rotating_hmm import RotatingHmm, random_rotating_hmm
from spice_arena_server.problems.options import (
    PautomacOptions,
    ProteinFamilyOptions,
    ReactiveOptions,
    RotatingHmmOptions,
)

# state: {symbol: (probability, next state)}. States 1 and 2 differ only in what comes after.
KNOWN = {
    0: {0: (0.5, 1), 1: (0.4, 2), -1: (0.1, 0)},
    1: {0: (0.2, 3), 2: (0.8, 0)},
    2: {0: (0.2, 0), 2: (0.8, 3)},
    3: {1: (0.6, 3), -1: (0.4, 0)},
}


def known_automaton():
    arcs = [(q, a, to, p) for q, row in KNOWN.items() for a, (p, to) in row.items()]
    return Automaton(np.eye(4)[0], Arcs(*map(np.array, zip(*arcs, strict=True))), 3)


def learned_automaton(rng):
    arcs = alergia.learn(known_automaton().sample(rng, 20_000), 0.05, 50)
    return Automaton(np.eye(arcs.sources.max() + 1)[0], arcs, 3)


def machine(rng, kind, **options):
    tiny = {"states": 3, "alphabet": 3, "length": 5, "symbol_sparsity": 0.7}
    return random_machine(PautomacOptions(id="a", machine=kind, **tiny | options), rng)


TINY = {
    "rotating-hmm": lambda rng: random_rotating_hmm(
        RotatingHmmOptions(id="a", states=3, alphabet=3, length=5), rng
    ),
    "rotating-hmm with zeros": lambda rng: RotatingHmm(
        np.array([[0.3, 0.7, 0], [0, 0.2, 0.8]]), math.sqrt(2) - 1, 0.2
    ),
    "dpfa": lambda rng: machine(rng, "dpfa"),
    "pfa": lambda rng: machine(rng, "pfa"),
    "hmm": lambda rng: machine(rng, "hmm"),
    "alergia": learned_automaton,
    "reactive": lambda rng: random_system(
        ReactiveOptions(id="a", states=3, alphabet=4, length=6), rng
    ),
    "protein-family": lambda rng: random_family(
        ProteinFamilyOptions(id="a", alphabet=3, length=3, indels=0.3), rng
    ),
}


@pytest.fixture(params=TINY)
def model(request):
    return TINY[request.param](np.random.default_rng(7))


def probability(model, start):
    """The probability that a sequence begins so; a last -1 says that it ends there."""
    return by_arcs(model, start) if isinstance(model, RotatingHmm) else by_paths(model, start)


def by_paths(model, start):
    arcs = model.arcs
    listed = list(zip(arcs.sources, arcs.symbols, arcs.destinations, arcs.weights, strict=True))

    def onward(state, rest):
        if not rest:
            return 1.0
        fitting = ((to, p) for q, a, to, p in listed if (q, a) == (state, rest[0]))
        return sum(p * onward(to, rest[1:]) for to, p in fitting)

    return sum(p * onward(state, start) for state, p in enumerate(model.initial) if p)


def by_arcs(model, start):
    """Follow the middle of every arc of starting points, in exact fractions."""
    n, phi = model.states, Fraction(model.rotation)
    points = {(Fraction(k, n) - t * phi) % 1 for k in range(n) for t in range(len(start) + 1)}
    total = 0.0
    for low, high in pairwise([*sorted(points), 1]):
        weight = float(high - low)
        for t, symbol in enumerate(start):
            row = model.emissions[int(((low + high) / 2 + t * phi) % 1 * n)]
            weight *= model.stop if symbol == -1 else (1 - model.stop) * row[symbol]
        total += weight
    return total


def table_of(targets, alphabet_size):
    table = np.zeros((len(targets), alphabet_size + 1))
    table[targets.rows, targets.symbols] = targets.probabilities
    return table


def test_targets_equal_brute_force_enumeration(model):
    symbols = range(model.alphabet_size)
    every = [start for length in range(5) for start in product(symbols, repeat=length)]
    prefixes = [start for start in reversed(every) if probability(model, start) > 0]
    expected = [
        [probability(model, (*start, a)) / probability(model, start) for a in (*symbols, -1)]
        for start in prefixes
    ]
    targets = model.targets(Sequences.of(prefixes, model.alphabet_size))
    assert len(prefixes) > 10
    np.testing.assert_allclose(table_of(targets, model.alphabet_size), expected, atol=1e-12)


@pytest.mark.parametrize("positions", [(0,), (3,), (0, 1), (1, 3)])
def test_symbols_at_fixed_positions_of_whole_sequences_fit_the_model(model, positions):
    count, span = 20_000, 4

    def seen_at(sequence):
        return tuple(sequence[i] if i < len(sequence) else -1 for i in positions)

    expected = defaultdict(float)
    for length in range(span + 1):
        for start in product(range(model.alphabet_size), repeat=length):
            whole = start if length == span else (*start, -1)
            expected[seen_at(start)] += count * probability(model, whole)
    observed = Counter(map(seen_at, model.sample(np.random.default_rng(1), count)))
    assert all(expected[cell] > 0 for cell in observed)
    # Cells too rare for the chi-squared approximation join the commonest.
    cells = sorted(expected, key=expected.get, reverse=True)
    pooled = np.array([(observed[cell], expected[cell]) for cell in cells])
    rare = pooled[:, 1] < 5
    pooled[0] += pooled[rare].sum(axis=0)
    assert stats.chisquare(*pooled[~rare].T).pvalue > 0.001


def test_a_rotating_hmm_is_not_a_markov_chain_over_its_states():
    # Each state shows itself. With φ = 0.3 the point stays in a half for one step or two, never
    # three, whereas a two-state chain would give "0 0 0" the same odds as "0 0".
    model = RotatingHmm(np.eye(2), 0.3, 0.0)
    after = table_of(model.targets(Sequences.of([[0], [0, 0]], 2)), 2)
    np.testing.assert_allclose(after, [[0.4, 0.6, 0], [0, 1, 0]], atol=1e-12)


def test_a_rotating_hmm_matches_enumeration_on_a_long_prefix():
    model = TINY["rotating-hmm"](np.random.default_rng(3))
    prefix = max(model.sample(np.random.default_rng(3), 3000), key=len)
    expected = [by_arcs(model, [*prefix, a]) / by_arcs(model, prefix) for a in (0, 1, 2, -1)]
    assert len(prefix) > 30
    np.testing.assert_allclose(table_of(model.targets(Sequences.of([prefix], 3)), 3)[0], expected)


@pytest.mark.parametrize(
    ("make", "options"),
    [(random_machine, PautomacOptions), (random_rotating_hmm, RotatingHmmOptions)],
)
def test_targets_do_not_underflow_on_long_prefixes(make, options):
    rng = np.random.default_rng(0)
    model = make(options(id="a", length=1000), rng)
    prefix = max(model.sample(rng, 10), key=len)
    targets = model.targets(Sequences.of([prefix], 20))
    assert len(prefix) > 1500
    assert targets.probabilities.sum() == pytest.approx(1)


def test_alergia_recovers_a_known_automaton():
    arcs = learned_automaton(np.random.default_rng(5)).arcs
    learned = defaultdict(dict)
    for q, a, to, p in zip(
        arcs.sources, arcs.symbols, arcs.destinations, arcs.weights, strict=True
    ):
        learned[q][a] = (p, to)
    assert len(learned) == len(KNOWN)
    twin = {0: 0}
    for state, row in KNOWN.items():
        assert learned[twin[state]].keys() == row.keys()
        for symbol, (p, to) in row.items():
            estimate, destination = learned[twin[state]][symbol]
            assert estimate == pytest.approx(p, abs=0.02)
            assert symbol == -1 or twin.setdefault(to, destination) == destination


def test_alergia_keeps_to_the_most_states_asked_for_and_counts_every_symbol():
    sample = known_automaton().sample(np.random.default_rng(0), 2000)
    arcs = alergia.learn(sample, 0.05, 2)
    assert set(arcs.sources) == {0, 1}
    assert arcs.weights.sum() == len(sample.symbols) + len(sample)


@pytest.mark.parametrize(("kind", "successors"), [("dpfa", 1), ("pfa", 3), ("hmm", 3)])
def test_sparsities_set_how_many_symbols_and_successors_a_state_has(kind, successors):
    shape = {"states": 10, "alphabet": 8, "symbol_sparsity": 0.5, "transition_sparsity": 0.3}
    arcs = machine(np.random.default_rng(0), kind, **shape).arcs
    moves = defaultdict(lambda: defaultdict(set))
    for q, a, to in zip(arcs.sources, arcs.symbols, arcs.destinations, strict=True):
        if a != -1:
            moves[q][a].add(to)
    assert [len(row) for row in moves.values()] == [4] * 10
    assert {len(to) for row in moves.values() for to in row.values()} == {successors}
    widest = max(len(set().union(*row.values())) for row in moves.values())
    assert (widest > 3) == (kind == "pfa")


def test_a_reactive_trace_answers_each_input_with_the_output_that_its_history_fixes():
    rng = np.random.default_rng(0)
    system = random_system(ReactiveOptions(id="a", alphabet=9, inputs=3), rng)
    answers = {}
    for trace in system.sample(rng, 300):
        inputs, outputs = trace[::2], trace[1::2]
        assert len(inputs) == len(outputs)
        assert all(a < 3 <= b for a, b in zip(inputs, outputs, strict=True))
        for step, output in enumerate(outputs):
            assert answers.setdefault(tuple(inputs[: step + 1]), output) == output


def test_a_mean_length_that_an_automaton_cannot_have_is_refused():
    only_pairs = Arcs(np.arange(3), np.array([0, 0, -1]), np.array([1, 2, 0]), np.ones(3))
    with pytest.raises(SpiceError, match=r"mean length of 9; the nearest is 2\.0"):
        only_pairs.with_mean_length(np.eye(3)[0], 9)
