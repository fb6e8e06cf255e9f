"""Boosted trees over the last ten symbols: Sato, Chubachi and Diptarama (2016), 2.2 and Table 3.

The next symbol is the class to predict. The training sequences are cut into three folds. For each
fold, trees are added to a classifier that learns from the other two, until it stops improving on
that fold. The prediction is the mean of the three classifiers.

The paper learns from every event, in small steps, with one tree a round for each symbol. That takes
hours, and ran out of memory on problem 11. The default samples events, takes larger steps, and caps
the classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import xgboost
from numpy.typing import NDArray

from spice_arena.players.base import Scores
from spice_arena.players.classes import Classes
from spice_arena.players.events import Events
from spice_arena.players.settings import PresetPlayer, Settings, one_of, setting
from spice_arena.sequences import Sequences


@dataclass(frozen=True)
class XgboostSettings(Settings):
    window: int = setting(10, 1, 100)
    folds: int = setting(3, 2)
    rounds: int = setting(16, 1)
    patience: int = setting(2, 1)
    """Stop after this many rounds without a new best on the held-out fold."""
    stop_on: str = one_of("mlogloss", "merror")
    events: int = setting(400_000, 0)
    """The most events that one classifier learns from; 0 is no limit."""
    classes: int = setting(48, 0)
    """The most symbols that are told apart as the next one; 0 is no limit."""
    one_hot: bool = False
    """Split on one symbol against the rest, as one-hot features do, and not on sets of symbols."""
    shrinkage: float = setting(0.5, 0, 1)
    subsample: float = setting(1, 0.01, 1)
    colsample: float = setting(1, 0.01, 1)
    depth: int = setting(10, 1)
    max_delta_step: float = setting(2, 0)
    min_child_weight: float = setting(1, 0)
    gamma: float = setting(8, 0)
    """The least that a split must gain."""


TABLE_3 = XgboostSettings(
    shrinkage=0.1,
    subsample=0.5,
    colsample=0.6,
    depth=10,
    max_delta_step=10,
    min_child_weight=1,
    gamma=0,
    one_hot=True,
    stop_on="merror",
    rounds=1000,
    patience=10,
    events=0,
    classes=256,
)
# Histograms grow with the number of categories, and rarer symbols are too rare to split on.
MAX_CATEGORIES = 1024


class Xgboost(PresetPlayer[XgboostSettings]):
    """Even the ``paper`` preset caps the classes, so that it fits in memory on every problem."""

    PRESETS: ClassVar = {"default": XgboostSettings(), "paper": TABLE_3}

    def fit(self, train: Sequences) -> None:
        settings, events = self.settings, Events.of(train)
        self._mark = events.mark
        self._inputs = Classes(events, MAX_CATEGORIES)
        self._classes = Classes(events, settings.classes)
        rng = np.random.default_rng(self.seed)
        fold_of = np.repeat(rng.permutation(len(train)) % settings.folds, np.diff(events.offsets))
        limit = settings.events or len(events)

        self._boosters = []
        for fold in range(min(settings.folds, len(train))):
            held_out = rng.permutation(np.flatnonzero(fold_of == fold))[: limit // 10 + 1]
            # A single sequence has no other fold to learn from.
            others = np.flatnonzero((fold_of != fold) | (len(train) == 1))
            booster = xgboost.train(
                self._parameters(),
                self._matrix(events, rng.permutation(others)[:limit]),
                settings.rounds,
                evals=[(self._matrix(events, held_out), "held_out")],
                early_stopping_rounds=settings.patience,
                verbose_eval=False,
            )
            best = booster[: booster.best_iteration + 1]
            # One row is answered sooner by one thread.
            best.set_param({"nthread": 1})
            self._boosters.append(best)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        width = self.settings.window
        window = [*reversed(prefix[-width:]), *[self._mark] * width][:width]
        features = self._inputs.of[window][None].astype(np.float32)
        total = sum(
            booster.inplace_predict(features, validate_features=False)[0].astype(float)
            for booster in self._boosters
        )
        return self._classes.spread(total / np.sum(total))

    def _matrix(self, events: Events, chosen: NDArray[np.int64]) -> xgboost.DMatrix:
        """Make a row for each different pair of window and next symbol, weighted by its count."""
        windows = self._inputs.of[events.windows(chosen, self.settings.window)]
        pairs = np.column_stack((windows, self._classes.of[events.symbols[chosen]]))
        rows, counts = np.unique(pairs, axis=0, return_counts=True)
        return xgboost.DMatrix(
            rows[:, :-1].astype(np.float32),
            rows[:, -1],
            weight=counts,
            feature_types=["c"] * self.settings.window,
            enable_categorical=True,
        )

    def _parameters(self) -> dict[str, object]:
        settings = self.settings
        return {
            "objective": "multi:softprob",
            "num_class": self._classes.count,
            "eval_metric": settings.stop_on,
            "eta": settings.shrinkage,
            "subsample": settings.subsample,
            "colsample_bytree": settings.colsample,
            "max_depth": settings.depth,
            "max_delta_step": settings.max_delta_step,
            "min_child_weight": settings.min_child_weight,
            "gamma": settings.gamma,
            "max_cat_to_onehot": MAX_CATEGORIES + 1 if settings.one_hot else 4,
            "seed": self.seed,
        }
