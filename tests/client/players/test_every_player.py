"""What holds for all the players of the two papers."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from spice_arena.errors import ModelError
from spice_arena.models import load_model
from spice_arena.players import player_class
from spice_arena.sequences import Sequences
from tests.client.players.samples import cycles, fitted, require

LEARNERS = ["ngrams", "kneser-ney", "spectral", "xgboost", "lstm", "hybrid", "comb1", "comb2"]


@pytest.mark.parametrize("name", ["trigram", *LEARNERS])
def test_a_player_learns_a_cycle_and_answers_the_same_after_pickling(name):
    player = fitted(name, cycles())
    copy = pickle.loads(pickle.dumps(player))
    for prefix in ([0, 1], [2, 3, 4], [1, 2, 3, 4, 0, 1, 2]):
        scores = player(prefix)
        assert scores.argmax() == (prefix[-1] + 1) % 5
        assert scores.sum() == pytest.approx(1)
        assert np.array_equal(copy(prefix), scores)


@pytest.mark.parametrize("name", ["random", "trigram", *LEARNERS[:6]])
@pytest.mark.parametrize("train", [[[]], [[0]], [[1, 1, 1], []]])
def test_next_to_no_data_and_strange_prefixes_still_give_probabilities(name, train):
    player = fitted(name, train)
    for prefix in ([], [2], [2, 0] * 1000):
        scores = player(prefix)
        assert scores.shape == (4,)
        assert scores.min() >= 0
        assert scores.sum() in (0, pytest.approx(1))


@pytest.mark.parametrize("name", ["random", "xgboost", "lstm", "hybrid"])
def test_the_seed_alone_decides_the_model(name):
    first, again, other = (fitted(name, cycles(), seed=seed)([0, 1]) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("name", "published", "budget"),
    [
        ("ngrams", {"lowest": 3, "order": 20}, {}),
        ("spectral", {"rank": 17, "rows": 20, "columns": 20, "version": "classic"}, {}),
        (
            "xgboost",
            {"shrinkage": 0.1, "subsample": 0.5, "colsample": 0.6, "depth": 10}
            | {"max_delta_step": 10, "window": 10, "folds": 3, "one_hot": True},
            {"rounds": 2},
        ),
        *(
            (
                name,
                {"epochs": 20, "units": 256, "batch": 20, "bptt": 35, "clip": 5, "layers": 2},
                {"steps": 2},
            )
            for name in ("lstm", "hybrid")
        ),
    ],
)
def test_the_paper_preset_has_the_published_settings_and_runs(name, published, budget):
    require(name)
    assert published.items() <= vars(load_model(name, {"preset": "paper"}).settings).items()
    player = load_model(name, {"preset": "paper", **budget})
    player.fit(cycles())
    assert player([0, 1]).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"ordre": 3}, "no setting 'ordre'; there are preset, seed, lowest, order, combine"),
        ({"order": 0}, "order must be a whole number from 1 to 100, not 0"),
        ({"order": 4.5}, "order must be a whole number"),
        ({"order": True}, "order must be a whole number"),
        ({"order": 2}, "lowest is 3, so order cannot be 2"),
        ({"combine": "sum"}, "combine must be one of distributions, counts"),
        ({"preset": "fast"}, "no preset 'fast'; use default or paper"),
        ({"seed": -1}, "the seed must be a whole number"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(params, message):
    with pytest.raises(ModelError, match=message):
        load_model("ngrams", params)


@pytest.mark.parametrize("name", ["trigram", "kneser-ney"])
def test_an_empty_training_set_is_refused(name):
    with pytest.raises(ModelError, match="no training sequences"):
        fitted(name, Sequences.of([], 3))


@pytest.mark.parametrize(
    ("name", "library"), [("spectral", "scipy.sparse"), ("xgboost", "xgboost"), ("lstm", "torch")]
)
def test_a_player_whose_library_is_missing_says_how_to_install_it(name, library, monkeypatch):
    monkeypatch.delitem(sys.modules, f"spice_arena.players.{name}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ModelError, match=rf'{name} needs .*pip install "\.\[players\]"'):
        player_class(name)


def test_the_package_the_command_and_the_light_players_load_no_heavy_library():
    code = (
        "import sys, spice_arena, spice_arena.cli, spice_arena.bench.run, spice_arena.bench.files\n"
        "from spice_arena.players import EXTRA, player_class\n"
        "for name in 'random trigram ngrams kneser-ney combination'.split(): player_class(name)\n"
        "print(sorted(set(EXTRA) & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
