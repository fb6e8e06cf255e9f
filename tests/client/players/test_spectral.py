import numpy as np
import pytest

from spice_arena.sequences import Sequences
from tests.client.players.samples import fitted

# A hidden Markov model: a state gives 0, 1 or the end, and then moves on.
EMISSIONS = np.array([[0.7, 0.1, 0.2], [0.05, 0.55, 0.4]])
MOVES = np.array([[0.2, 0.8], [0.7, 0.3]])


def true_next(prefix):
    belief = np.array([1.0, 0.0])
    for symbol in prefix:
        belief = belief * EMISSIONS[:, symbol] @ MOVES
    return belief @ EMISSIONS / belief.sum()


@pytest.fixture(scope="module")
def sample():
    rng, count = np.random.default_rng(0), 40_000
    states, columns = np.zeros(count, dtype=int), []
    for _ in range(50):
        columns.append((rng.random((count, 1)) > EMISSIONS.cumsum(1)[states]).sum(1))
        states = (rng.random(count) > MOVES[states, 0]).astype(int)
    return Sequences.of([row[: row.index(2)] for row in np.array(columns).T.tolist()], 2)


@pytest.mark.parametrize("scaled", [True, False])
@pytest.mark.parametrize("version", ["classic", "prefix", "suffix", "factor"])
def test_each_version_recovers_an_automaton_of_its_rank(sample, version, scaled):
    player = fitted("spectral", sample, version=version, rank=2, rows=2, columns=2, scaled=scaled)
    for prefix in ([], [0], [1], [0, 1], [0, 0, 1, 1, 0, 1, 0]):
        assert player(prefix) == pytest.approx(true_next(prefix), abs=0.03)


def test_a_classic_matrix_with_no_sequence_short_enough_scores_nothing():
    assert not fitted("spectral", [[0, 1, 2] * 5], version="classic")([0]).any()


def test_after_a_symbol_never_seen_the_automaton_starts_over():
    assert fitted("spectral", [[0, 1] * 9] * 3)([0, 2, 1, 0]).argmax() == 1
