import json
import sys
from pathlib import Path

import pytest

from spice_arena import ModelError, Sequences
from spice_arena.blame import users_traceback
from spice_arena.models import fit_built_in, fitted, load_model, parse_params, prepare
from spice_arena.models.recipe import Recipe

pytestmark = pytest.mark.usefixtures("home")

TRAIN = Sequences.of([[0, 1, 2], [2, 1]], 6)
SOURCE = """
from __future__ import annotations
from dataclasses import dataclass

def function(prefix, first=0):
    return [first]

def needy(prefix, train): ...

@dataclass
class Learner:
    first: int = 0
    fits: int = 0
    def fit(self, train): self.fits += 1
    def __call__(self, prefix): return [self.first]

instance = Learner()
number = 3
"""


@pytest.mark.parametrize("name", ["function", "Learner", "instance"])
@pytest.mark.parametrize("source", ["own_models.py", "own_models"])
def test_parameters_reach_a_function_a_class_and_an_object(source, name, cleanup):
    cleanup.callback(sys.modules.pop, "own_models", None)
    Path("own_models.py").write_text(SOURCE)
    assert prepare(load_model(f"{source}:{name}", {"first": 4}), TRAIN)([]) == [4]
    fresh = load_model(f"{source}:{name}")
    assert (fresh([]), getattr(fresh, "fits", 0)) == ([0], 0)


def test_a_windows_path_keeps_its_drive_and_backslashes(home):
    # Elsewhere this is one odd file name, which splits into path and name in the same way.
    path = home / "m.py" if sys.platform == "win32" else Path(r"C:\My Models\m.py")
    path.write_text(SOURCE)
    recipe = Recipe(f"{path}:function")
    assert (recipe.name, recipe.ranker(6, None, "")([])) == ("m.py:function", [0])


def test_a_file_imports_its_neighbours_and_hides_no_module(home):
    (home / "sub").mkdir()
    (home / "sub" / "neighbour_of_json.py").write_text("BEST = [5]")
    (home / "sub" / "json.py").write_text("from neighbour_of_json import BEST\nf = lambda p: BEST")
    assert load_model("sub/json.py:f")([]) == [5]
    assert sys.modules["json"] is json


@pytest.mark.parametrize(
    ("spec", "params", "cause"),
    [
        ("m.py", {}, "m.py:NAME"),
        ("absent.py:f", {}, "cannot read the model absent.py"),
        ("absent.module:f", {}, "no module absent.module"),
        ("model.R:f g", {}, "no module"),
        ("a/b:f", {}, "is not a model"),
        ("m.py:other", {}, "it defines function, needy, Learner, instance"),
        ("m.py:number", {}, "is not a model"),
        ("m.py:needy", {}, "the prefix as its one required argument"),
        ("m.py:function", {"frist": 1}, "no parameter 'frist'; it takes first"),
        ("m.py:instance", {"frist": 1}, "no parameter 'frist'; it takes first, fits"),
        ("cmd: ", {}, "needs a command"),
    ],
)
def test_a_wrong_spec_is_explained(spec, params, cause):
    Path("m.py").write_text(SOURCE)
    with pytest.raises(ModelError, match=cause):
        prepare(load_model(spec, params), TRAIN)


@pytest.mark.parametrize("source", ["import not_installed", "def f(:"])
def test_a_file_that_fails_to_load_shows_only_its_own_line(source):
    Path("broken.py").write_text(source)
    with pytest.raises((ImportError, SyntaxError)) as failure:
        load_model("broken.py:f")
    shown = users_traceback(failure.value)
    assert (shown.count("File "), 'broken.py", line 1' in shown) == (1, True)


def test_parameter_values_are_literals_or_text():
    words = ["n=3", "learning-rate=1e-3", "on=true", "sizes=[1, 2]", r"path=C:\new=x", "no="]
    assert parse_params(words) == {
        **{"n": 3, "learning_rate": 0.001, "on": True},
        **{"sizes": [1, 2], "path": r"C:\new=x", "no": ""},
    }
    with pytest.raises(ModelError, match="KEY=VALUE"):
        parse_params(["seed"])


def test_a_fitted_player_is_kept_by_settings_data_and_code(monkeypatch):
    first, again = (fit_built_in("trigram", {}, TRAIN) for _ in range(2))
    assert (first.cached, again.cached, again.seconds) == (False, True, first.seconds)
    assert list(again.player([0])) == list(first.player([0]))
    assert not fit_built_in("trigram", {"seed": 1}, TRAIN).cached
    assert not fit_built_in("trigram", {}, Sequences.of([[0, 1], [2, 2, 1]], 6)).cached
    monkeypatch.setattr(fitted, "code_digest", lambda: "edited")
    assert not fit_built_in("trigram", {}, TRAIN).cached


def test_playing_a_built_in_uses_the_kept_one():
    Recipe("trigram").ranker(6, lambda: TRAIN, "")
    assert fit_built_in("trigram", {}, TRAIN).cached


def test_a_damaged_or_unwritable_cache_costs_only_time(home, monkeypatch):
    fit_built_in("trigram", {}, TRAIN)
    [kept] = (home / "cache" / "fitted").iterdir()
    kept.write_bytes(kept.read_bytes()[:50])
    assert [fit_built_in("trigram", {}, TRAIN).cached for _ in range(2)] == [False, True]
    monkeypatch.setenv("SPICE_CACHE", str(kept))
    assert not fit_built_in("trigram", {}, TRAIN).cached


def test_a_full_cache_drops_older_players(home, monkeypatch):
    monkeypatch.setattr(fitted, "MAX_KEPT_BYTES", 1)
    for seed in range(3):
        fit_built_in("trigram", {"seed": seed}, TRAIN)
    assert len(list((home / "cache" / "fitted").iterdir())) == 1
