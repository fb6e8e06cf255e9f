"""Adding the probabilities of several models: Sato, Chubachi and Diptarama (2016), section 2.

The paper's Comb1 is the n-grams with spectral learning, and its Comb2 is XGBoost with the LSTM.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from spice_arena.blame import users_code
from spice_arena.errors import ModelError
from spice_arena.models import Fitted, fit_built_in, load_model, prepare
from spice_arena.models.answers import as_array, as_ranking
from spice_arena.models.ranker import predictor
from spice_arena.players import BUILT_IN, with_seed
from spice_arena.players.base import Player, Scores
from spice_arena.players.settings import checked_seed
from spice_arena.sequences import Sequences


class Combination(Player):
    """A weighted sum of any models that give probabilities.

    A part is a SPEC, a pair of SPEC and parameters, or a model. ``parts`` may also be one text,
    with ``+`` between SPECs. Built-in parts take ``seed``, and one that was fitted before, alone
    or in another combination, is not fitted again.
    """

    def __init__(
        self, parts: str | Sequence[Any], weights: Sequence[float] | None = None, *, seed: int = 0
    ) -> None:
        listed = [part.strip() for part in parts.split("+")] if isinstance(parts, str) else parts
        if not isinstance(listed, list | tuple) or not listed:
            raise ModelError("parts must name some models, like parts=kneser-ney+lstm")
        self.parts: list[Any] = [(part, {}) if isinstance(part, str) else part for part in listed]
        self.weights = [1.0] * len(listed) if weights is None else weights
        self.seed = checked_seed(seed)
        if not _are_weights(self.weights, len(listed)):
            raise ModelError(f"weights must be {len(listed)} numbers above 0, one for each part")
        self._models = [self._load(part) for part in self.parts]
        self.reused: list[Fitted] = []

    def fit(self, train: Sequences) -> None:
        self._size, self.reused = train.alphabet_size + 1, []
        for index, part in enumerate(self.parts):
            if _is_spec(part) and part[0] in BUILT_IN:
                fitted = fit_built_in(part[0], with_seed(part[1], self.seed), train)
                self._models[index] = fitted.player
                self.reused += [fitted] if fitted.cached else []
            else:
                prepare(self._models[index], train)
        self._predictors = [predictor(model) for model in self._models]

    def __call__(self, prefix: Sequence[int]) -> Scores:
        scores = np.zeros(self._size)
        for index, predict in enumerate(self._predictors):
            with users_code():
                answer = predict(list(prefix))
            try:
                scores += self.weights[index] * _probabilities(answer, self._size)
            except ModelError as error:
                raise ModelError(f"the answer of part {index + 1} {error}") from None
        return scores / (scores.sum() or 1)

    @staticmethod
    def _load(part: Any) -> Any:
        model = load_model(*part) if _is_spec(part) else part() if isinstance(part, type) else part
        predictor(model)
        return model


class _Pair(Combination):
    """Two built-in players. Settings for one of them go in a mapping: ``lstm={"units": 64}``."""

    NAMES: ClassVar[tuple[str, str]]

    def __init__(self, *, preset: str = "default", seed: int = 0, **changes: Any) -> None:
        for name, settings in changes.items():
            if name not in self.NAMES or not isinstance(settings, Mapping):
                raise ModelError(
                    f"{name}={settings!r} is not a setting; there are preset, seed, and a mapping "
                    f"of settings for each of {' and '.join(self.NAMES)}"
                )
        shared = {} if preset == "default" else {"preset": preset}
        super().__init__(
            [(name, {**shared, **changes.get(name, {})}) for name in self.NAMES], seed=seed
        )


class Comb1(_Pair):
    """``ngrams`` + ``spectral``."""

    NAMES = ("ngrams", "spectral")


class Comb2(_Pair):
    """``xgboost`` + ``lstm``."""

    NAMES = ("xgboost", "lstm")


def _is_spec(part: object) -> bool:
    return isinstance(part, list | tuple) and list(map(type, part)) == [str, dict]


def _are_weights(weights: object, count: int) -> bool:
    return (
        isinstance(weights, list | tuple)
        and len(weights) == count
        and all(isinstance(weight, int | float) and 0 < weight < math.inf for weight in weights)
    )


def _probabilities(answer: Any, size: int) -> Scores:
    """Scale one part's scores to sum to 1, so that only its weight says how much it counts."""
    if isinstance(answer, Mapping):
        scores = np.zeros(size)
        if answer:
            as_ranking(answer, size - 1)
            scores[list(answer)] = list(map(float, answer.values()))
    else:
        scores = as_array(answer).reshape(-1)
        if scores.dtype.kind != "f" or len(scores) != size:
            raise ModelError(
                f"must be {size} floats, the end last, or a mapping from symbol to probability; "
                "rankings cannot be added"
            )
    total = scores.sum()
    if not (scores.min() >= 0 and total < math.inf):
        raise ModelError("holds a negative score, infinity or NaN; give probabilities, not logits")
    return np.asarray(scores / (total or 1), dtype=np.float64)
