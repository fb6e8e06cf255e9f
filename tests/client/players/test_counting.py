"""The vectorised counters and the players made of them, against the obvious way to count."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spice_arena.metric import top_five
from spice_arena.players.classes import Classes
from spice_arena.players.counts import CountTable, _number, count_grams
from spice_arena.players.events import Events
from spice_arena.sequences import MAX_ALPHABET_SIZE, Sequences
from tests.client.players.samples import (
    END,
    SIZE,
    START,
    contexts,
    dense,
    fitted,
    followers,
    rows,
    training_rows,
)

orders = st.integers(1, 12)


@given(training_rows, rows, orders)
def test_the_table_gives_what_followed_each_context_that_was_seen(train, stranger, order):
    events = Events.of(Sequences.of(train, END))
    table = CountTable(events)
    for grams in count_grams(events, order):
        table.add_order(grams.keys, grams.counts)
    expected = followers(train, order)
    for prefix in (stranger, train[0], train[-1][:3], stranger + train[0]):
        found = [dict(zip(*pair, strict=True)) for pair in table.following(prefix)]
        assert found == [expected[c] for c in contexts(prefix, order) if c in expected]


@pytest.mark.parametrize("scale", [1, 2**59])
def test_keys_are_numbered_the_same_however_large_they_are(scale):
    keys = np.random.default_rng(0).integers(0, 9, 100) * scale
    expected = np.unique(keys, return_inverse=True, return_counts=True)
    assert all(map(np.array_equal, _number(keys), expected))


@given(training_rows, rows, st.sampled_from(["distributions", "counts"]))
def test_ngrams_adds_the_padded_models_of_each_order(train, prefix, combine):
    expected = np.zeros(SIZE)
    for order in range(3, 8):
        pad = [START] * (order - 1)
        context = (pad + prefix)[1 - order :]
        texts = [[*pad, *row, END] for row in train]
        counts = dense(
            Counter(
                text[place]
                for text in texts
                for place in range(order - 1, len(text))
                if text[place - order + 1 : place] == context
            )
        )
        expected += counts / (counts.sum() or 1) if combine == "distributions" else counts
    scores = fitted("ngrams", train, order=7, combine=combine)(prefix)
    assert scores == pytest.approx(expected / (expected.sum() or 1))


@given(training_rows, rows, orders)
def test_kneser_ney_interpolates_discounted_continuation_counts(train, prefix, order):
    table = followers(train, order)
    expected = np.full(SIZE, 1 / SIZE)
    for context in contexts(prefix, order):
        if context in table:
            longer = [table[c] for c in table if c and c[1:] == context]
            counts = sum(dense(each) > 0 for each in longer) if longer else dense(table[context])
            saved = 0.6 * np.count_nonzero(counts)
            expected = (np.maximum(counts - 0.6, 0) + saved * expected) / counts.sum()
    scores = fitted("kneser-ney", train, order=order, discount=0.6)(prefix)
    assert scores == pytest.approx(expected)
    assert scores.sum() == pytest.approx(1)


def test_one_unseen_trigram_anywhere_in_the_prefix_silences_the_trigram():
    player = fitted("trigram", [[0, 1, 2], [0, 1, 2], [0, 1], []])
    assert player([0, 1]) == pytest.approx([0, 0, 2 / 3, 1 / 3])
    assert player([]) == pytest.approx([3 / 4, 0, 0, 1 / 4])
    assert top_five(player([2, 0, 1])) == [-1, 0, 1, 2]


@pytest.mark.parametrize("name", ["trigram", "ngrams", "kneser-ney"])
def test_keys_do_not_overflow_on_the_largest_alphabet(name):
    top = MAX_ALPHABET_SIZE - 1
    row = list(range(top, top - 5000, -1))
    player = fitted(name, Sequences.of([row], MAX_ALPHABET_SIZE))
    assert player(row[:30]).argmax() == row[30]


def test_a_window_never_reaches_into_the_sequence_before():
    events = Events.of(Sequences.of([[0, 1], [2]], 3))
    assert events.windows(np.arange(5), 2).tolist() == [[3, 3], [0, 3], [1, 0], [3, 3], [2, 3]]


def test_test_weights_make_each_sequence_count_the_same():
    weights = Events.of(Sequences.of([[0, 1, 2], [], [1]], 3)).test_weights()
    assert np.add.reduceat(weights, [0, 4, 5]) == pytest.approx([7 / 3] * 3)


def test_rare_symbols_share_a_class_by_their_counts_and_the_end_keeps_its_own():
    classes = Classes(Events.of(Sequences.of([[0] * 9 + [1] * 6 + [2] * 2], 4)), limit=3)
    assert classes.spread(np.array([0.1, 0.5, 0.4])) == pytest.approx([0.5, 0.3, 0.1, 0, 0.1])
