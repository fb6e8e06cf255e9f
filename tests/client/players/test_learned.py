"""What is particular to the trees and the networks."""

from itertools import islice

import numpy as np
import pytest

from spice_arena.players.counts import count_grams
from spice_arena.players.events import Events
from spice_arena.sequences import Sequences
from tests.client.players.samples import END, contexts, cycles, fitted, followers, require


def noise(count, length):
    return np.random.default_rng(0).integers(0, 3, (count, length)).tolist()


def test_trees_see_the_last_ten_symbols_and_no_more():
    player = fitted("xgboost", [[*row, row[0]] for row in noise(400, 10)], rounds=6, depth=4)
    assert [player([first] + [1] * 9)[:END].argmax() for first in range(3)] == [0, 1, 2]
    assert np.array_equal(player([0] + [1] * 10), player([2] + [1] * 10))


def test_each_of_three_folds_stops_early_when_there_is_nothing_more_to_learn():
    player = fitted("xgboost", noise(30, 30), rounds=50, depth=8)
    assert [booster.num_boosted_rounds() < 10 for booster in player._boosters] == [True] * 3


def test_training_leaves_the_users_random_numbers_alone():
    torch = pytest.importorskip("torch", reason="needs the players extra")
    before = torch.get_rng_state()
    fitted("lstm", cycles(), steps=1)
    assert torch.equal(torch.get_rng_state(), before)


def test_the_network_learns_without_bfloat16():
    assert fitted("lstm", cycles(), bfloat16=False)([2, 3]).argmax() == 4


def test_a_weighted_loss_predicts_the_end_as_often_as_test_prefixes_have_it():
    train = [[]] * 100 + [[0, 1, 2]] * 100
    plain, weighted = (
        fitted("lstm", train, weighted=w, steps=80, epochs=99) for w in (False, True)
    )
    assert plain([])[END] == pytest.approx(0.5, abs=0.1)
    assert weighted([])[END] == pytest.approx(0.8, abs=0.1)


def test_an_epoch_shows_each_event_once_and_lanes_carry_on_between_windows():
    require("lstm")
    from spice_arena.players.recurrent import lane_windows

    events = Events.of(Sequences.of(noise(12, 4), END))
    epoch = np.concatenate(list(islice(lane_windows(events, 2, 3, np.random.default_rng(0)), 10)))
    assert sorted(epoch.ravel()) == list(range(60))
    assert ((np.diff(epoch, axis=0) == 1) | (events.positions[epoch[1:]] == 0)).all()


def test_the_hybrid_trains_on_counts_from_the_other_folds_only():
    require("hybrid")
    from spice_arena.players.hybrid import FOLDS, NEVER, _hold_out

    train = noise(FOLDS, 6)
    events = Events.of(Sequences.of(train, END))
    for length, grams in enumerate(count_grams(events, 4)):
        found = np.zeros((len(events), 3), dtype=np.float16)
        _hold_out(grams, events, found)
        for event in grams.ends:
            fold, place = divmod(event, 7)
            others = followers(train[:fold] + train[fold + 1 :], 4)
            seen = others.get(contexts(train[fold][:place], 4)[length], {})
            count, total = seen.get(events.symbols[event], 0), sum(seen.values())
            expected = [np.log(count / total) if count else NEVER, *np.log1p([total, len(seen)])]
            assert found[event] == pytest.approx(expected, abs=0.01)


def test_the_hybrids_ngrams_tell_apart_symbols_that_its_network_cannot():
    player = fitted("hybrid", cycles(), classes=2, order=3)
    assert all(player([symbol, symbol + 1])[symbol + 2] > 0.6 for symbol in range(3))


def test_block_dropout_makes_the_hybrids_network_learn_to_predict_alone():
    def alone(block_dropout):
        player = fitted("hybrid", cycles(), block_dropout=block_dropout)
        player._table.following = lambda prefix: [(np.arange(0), np.zeros(0))]
        return np.mean([player([symbol, symbol + 1])[symbol + 2] for symbol in range(3)])

    assert alone(0.5) > 0.6 > alone(0)
