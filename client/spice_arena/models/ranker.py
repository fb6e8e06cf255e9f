"""Fit a model if it wants that, and check each of its answers."""

import inspect
import reprlib
from collections.abc import Callable, Sequence
from typing import Any, Self

from spice_arena.blame import blame_user, users_code
from spice_arena.errors import ModelError
from spice_arena.models.answers import as_ranking
from spice_arena.sequences import Sequences

SHOWN_SYMBOLS = 8


class Ranker:
    """A model that is ready to play. Called with a prefix, it gives a ranking that is valid."""

    def __init__(self, model: object, alphabet_size: int) -> None:
        self.model = model
        self.alphabet_size = alphabet_size
        self._predict = predictor(model)

    def __call__(self, prefix: Sequence[int]) -> list[int]:
        try:
            # The model gets a copy, since many pad the prefix in place.
            answer = self._predict(list(prefix))
        except Exception as error:
            blame_user(error)
            error.add_note(f"The model was asked about {_describe(prefix)}.")
            if hasattr(self.model, "forward") and isinstance(error, AttributeError | TypeError):
                error.add_note("A module that takes tensors needs spice_arena.TorchModel(module).")
            raise
        try:
            return as_ranking(answer, self.alphabet_size)
        except ModelError as error:
            raise ModelError(f"the model's answer for {_describe(prefix)} {error}") from None
        except Exception as error:
            blame_user(error)  # A generator runs the user's code only as it is read.
            raise

    def close(self) -> None:
        """Stop the program behind the model, if there is one."""
        from spice_arena.models.program import Program

        if isinstance(self.model, Program):
            self.model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def needs_training(model: object) -> bool:
    """Tell whether a model is fitted before it plays."""
    return callable(getattr(model, "fit", None))


def prepare(model: Any, train: Sequences) -> Ranker:
    """Fit ``model`` to ``train`` if it has a ``fit`` method, and give its ranker."""
    ranker = Ranker(model, train.alphabet_size)
    if needs_training(model):
        _check_takes_one(model.fit, "fit(train)", "the training sequences")
        with users_code():
            model.fit(train)
    return ranker


def predictor(model: Any) -> Callable[[list[int]], object]:
    """Find what to call with a prefix, or say why this is not a model."""
    estimator = hasattr(model, "get_params") and needs_training(model)
    if estimator and list(inspect.signature(model.fit).parameters)[:2] == ["X", "y"]:
        raise ModelError(
            f"{type(model).__name__} is a scikit-learn estimator, which needs features; "
            "wrap it as spice_arena.SklearnModel(classifier, window=5)"
        )
    if not (callable(model) or callable(getattr(model, "predict", None))):
        raise ModelError(
            f"{reprlib.repr(model)} is not a model: give a function of the prefix, or an "
            "object with __call__(prefix) or predict(prefix)"
        )
    predict: Callable[[list[int]], object] = model if callable(model) else model.predict
    _check_takes_one(predict, "model(prefix)", "the prefix")
    return predict


def _check_takes_one(function: Callable[..., object], call: str, argument: str) -> None:
    if not _takes_one(function):
        name = getattr(function, "__name__", type(function).__name__)
        raise ModelError(
            f"{name}{inspect.signature(function)} cannot be called as {call}; "
            f"it must take {argument} as its one required argument"
        )


def _takes_one(function: Callable[..., object]) -> bool:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return True  # Compiled functions may have no signature.
    try:
        signature.bind(None)
    except TypeError:
        return False
    return True


def _describe(prefix: Sequence[int]) -> str:
    if len(prefix) <= SHOWN_SYMBOLS:
        return f"the prefix {list(prefix)}" if len(prefix) else "the empty prefix"
    tail = ", ".join(map(str, prefix[-SHOWN_SYMBOLS:]))
    return f"the prefix [..., {tail}] of {len(prefix):,} symbols"
