"""The champion, on tiny budgets."""

import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given

pytest.importorskip("torch", reason="the champion needs torch, of the players extra")

from spice_arena import Arena
from spice_arena.errors import ModelError
from spice_arena.metric import Scorer, top_five
from spice_arena.models import load_model, prepare
from spice_arena.players.champion import Champion, descent
from spice_arena.players.champion.contexts import CONTEXTS, Contexts
from spice_arena.players.champion.folds import FOLDS, depth_weights, split
from spice_arena.players.champion.neighbours import Neighbours, echoes
from spice_arena.players.champion.player import PARTS
from spice_arena.players.champion.stream import Stream
from spice_arena.ranking import as_five
from spice_arena.sequences import Sequences
from spice_arena_server.problems.making import add_problem, parse_options
from spice_arena_server.runs.baselines import play_baseline
from tests.client.players.samples import cycles, rows, training_rows
from tests.support.problems import expected_score

TINY = {"steps": 20, "units": 16, "layers": 1, "prefixes": 1000, "judge_steps": 12}
SMALL = {"steps": 60, "units": 32, "layers": 1, "prefixes": 12_000, "judge_steps": 100}


def champion(train, **changes):
    player = Champion(**TINY | changes)
    player.fit(train)
    return player


def stream_of(listed, size):
    return Stream.of(Sequences.of([[symbol + 1 for symbol in row] for row in listed], size))


def past_of(prefix, size):
    return stream_of([prefix], size).pasts(np.array([len(prefix)]))


@pytest.fixture(scope="module")
def cyclist():
    return champion(cycles(), steps=40, epochs=30, judge_steps=40, judge_epochs=10)


@given(training_rows, rows)
def test_each_expert_counts_what_followed_its_context(train, prefix):
    def context(before, lags):
        padded = ["start"] * 40 + before
        return [padded[-lag] if lag else len(before) for lag in lags]

    index = Contexts(stream_of(train, 4), 4)
    counts, totals, kinds = index.count(past_of(prefix, 4), np.arange(4)[None])
    for expert, lags in enumerate(CONTEXTS):
        followed = Counter(
            symbol
            for row in train
            for place, symbol in enumerate([*row, -1])
            if context(row[:place], lags) == context(prefix, lags)
        )
        assert counts[0, :, expert].tolist() == [followed[symbol] for symbol in range(-1, 3)]
        assert (totals[0, expert], kinds[0, expert]) == (followed.total(), len(followed))


def test_a_neighbour_is_found_once_although_the_latest_symbols_differ():
    train = np.random.default_rng(0).integers(0, 20, (2000, 50)).tolist()
    prefix = train[7][:40]
    for lag in (1, 3, 17):
        prefix[-lag] = (prefix[-lag] + 1) % 20
    found = Neighbours(stream_of(train, 21), 21).find(past_of(prefix, 21))
    assert found.bits[0, -1] == 2**32 - 1 - 2**0 - 2**2 - 2**16
    assert (found.following[0, -1], found.shift[0, -1]) == (train[7][40] + 1, 0)
    assert np.bitwise_count(found.bits[0, -2]) < 16


def test_an_echo_tells_what_followed_earlier_in_the_prefix():
    found = echoes(past_of([5, 1, 2, 3, 4, 1, 2], 7))
    assert found.bits[0].tolist() == [0, 0, 0, 0b11] + [0] * 44
    assert (found.following[0, 3], found.shift[0, 3]) == (3 + 1, 4)


def test_folds_are_contiguous_blocks_and_hold_each_sequence_out_once():
    train = Sequences.of([[number] for number in range(640)], 640)
    held = []
    for fold in range(FOLDS):
        rest, inside = (part.symbols.tolist() for part in split(train, fold))
        assert sorted(rest + inside) == list(range(640))
        assert np.count_nonzero(np.diff(inside) > 1) == 3
        held += inside
    assert sorted(held) == list(range(640))


def test_a_prefix_is_weighed_by_its_depth_and_not_by_how_its_sequence_goes_on():
    assert depth_weights(np.array([1, 3])) == pytest.approx([3 / 8, 3 / 8, 1 / 4, 1 / 4])


@pytest.mark.parametrize("parts", [PARTS, ("lstm",), PARTS[:-1]])
def test_the_whole_and_each_half_learn_a_cycle(cyclist, parts):
    prefixes = Sequences.of([[0, 1], [2, 3, 4], [1, 2, 3, 4, 0, 1, 2]], 7)
    assert cyclist.predict(prefixes, parts).argmax(axis=1).tolist() == [2, 0, 3]


def test_an_answer_does_not_depend_on_the_prefixes_asked_with_it(cyclist):
    prefixes = Sequences.of([[4, 0], [], [6], [0, 1, 2, 3, 4] * 70, [3]], 7)
    alone = np.array([cyclist(prefix) for prefix in prefixes])
    assert cyclist.predict(prefixes) == pytest.approx(alone, abs=1e-5)


def test_a_pickle_leaves_the_index_out_and_answers_the_same(cyclist):
    pickled = pickle.dumps(cyclist)
    assert b"Neighbours" not in pickled
    assert np.array_equal(pickle.loads(pickled)([0, 1]), cyclist([0, 1]))


def test_the_seed_alone_decides_the_model():
    first, again, other = (champion(cycles(40), seed=seed)([0, 1]) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_it_learns_on_a_processor_without_bfloat16(monkeypatch):
    monkeypatch.setattr(descent, "has_bfloat16", lambda: False)
    assert champion(cycles(), judge_steps=30, judge_epochs=10)([0, 1]).argmax() == 2


@pytest.mark.parametrize("train", [[[], []], [[0], [0]], [[1, 1, 1], []], [[0, 1] * 300] * 3])
def test_next_to_no_data_and_strange_prefixes_still_give_probabilities(train):
    player = champion(Sequences.of(train, 3), symbols=100)
    for prefix in ([], [2], [2, 0] * 1000):
        scores = player(prefix)
        assert scores.shape == (4,)
        assert scores.min() > 0
        assert scores.sum() == pytest.approx(1)


def test_one_sequence_is_refused_with_the_reason():
    with pytest.raises(ModelError, match="two or more"):
        champion(Sequences.of([[0, 1]], 2))


def test_a_symbol_too_rare_for_the_lstm_is_still_predicted():
    pairs = [[first, first + 1500] for first in range(1500)]
    player = champion(Sequences.of(pairs * 3, 1_000_000), steps=2, judge_steps=40, judge_epochs=20)
    assert player([1400]).argmax() == 2900


@pytest.mark.parametrize("kind", ["rotating-hmm", "build"])
def test_it_beats_the_counting_players_on_a_new_problem(kind, service):
    options = {"source": "python:tokens", "alphabet": 60} if kind == "build" else {"alphabet": 8}
    options |= {"id": "new", "seed": 1, "train": 1500, "test": 400}
    problem, _ = add_problem(service, parse_options(kind, options))
    test_set = problem.test_sets["public"]

    def score(name, **params):
        player = load_model(name, params)
        player.fit(problem.train)
        rankings = [top_five(player(prefix)) for prefix in test_set.prefixes]
        return Scorer(test_set.targets).score([as_five(r, problem.alphabet_size) for r in rankings])

    assert score("champion", **SMALL) > max(score("kneser-ney"), score("trigram"))


def test_it_plays_through_a_server_and_stands_on_the_board_as_a_baseline(service, draft, team):
    expected = expected_score(draft, prepare(Champion(**TINY), draft.train))
    run = Arena(team.url, token=team.token).play("p", Champion(**TINY), name="champion")
    assert run.score == pytest.approx(expected)

    assert play_baseline(service, "champion", settings=TINY) == ["p"]
    standings = team.http.get("/api/v1/leaderboard").json()["standings"]
    lines = {line["team"]: (line["rank"], line["total"]) for line in standings}
    assert lines["champion"] == (None, pytest.approx(expected))
