"""Small training sets, and n-gram counting done the slow and obvious way."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import strategies as st

from spice_arena.players import player_class
from spice_arena.sequences import Sequences

START, SIZE = "start", 4
END = SIZE - 1

rows = st.lists(st.integers(0, END - 1), max_size=9)
training_rows = st.lists(rows, min_size=1, max_size=12)

NEURAL = {"units": 16, "embedding": 8, "steps": 40, "batch": 8, "bptt": 12, "rate": 0.03}
TREES = {"rounds": 3, "depth": 3, "gamma": 0}
TINY = {"lstm": NEURAL, "hybrid": NEURAL, "xgboost": TREES}
TINY["comb2"] = {"lstm": NEURAL, "xgboost": TREES}
LIBRARIES = {"lstm": ["torch"], "hybrid": ["torch"], "xgboost": ["xgboost"]}
LIBRARIES |= {"spectral": ["scipy"], "comb1": ["scipy"], "comb2": ["torch", "xgboost"]}


def require(name):
    for library in LIBRARIES.get(name, []):
        pytest.importorskip(library, reason=f"{name} needs {library}, of the players extra")


def fitted(name, train, **params):
    """A player on a tiny budget. ``train`` may be plain rows over three symbols."""
    require(name)
    player = player_class(name)(**TINY.get(name, {}) | params)
    player.fit(train if isinstance(train, Sequences) else Sequences.of(train, END))
    return player


def cycles(count=150, alphabet_size=7):
    """Each symbol from 0 to 4 is followed by the next, round and round. The others never occur."""
    rng = np.random.default_rng(0)
    starts, lengths = rng.integers(0, 5, count), rng.integers(0, 20, count)
    walks = [(start + np.arange(n)) % 5 for start, n in zip(starts, lengths, strict=True)]
    return Sequences.of(walks, alphabet_size)


def followers(train, order):
    """For each context of fewer than ``order`` symbols, what followed it and how often."""
    table = defaultdict(Counter)
    for row in train:
        text = (START, *row, END)
        for place in range(1, len(text)):
            for length in range(min(order, place + 1)):
                table[text[place - length : place]][text[place]] += 1
    return dict(table)


def contexts(prefix, order):
    """The contexts of a prefix, the shortest first."""
    text = (START, *prefix)
    return [text[len(text) - length :] for length in range(min(order, len(text) + 1))]


def dense(counter):
    return np.array([counter.get(symbol, 0) for symbol in range(SIZE)], dtype=float)
