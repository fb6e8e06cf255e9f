"""A model as the user names it, which may be made ready for any number of problems."""

from collections.abc import Callable, Mapping
from pathlib import PureWindowsPath
from typing import Any

from spice_arena.models.fitted import fit_built_in
from spice_arena.models.program import Program
from spice_arena.models.ranker import Ranker, needs_training, predictor, prepare
from spice_arena.models.specs import PROGRAM, configure, copy_of, load_model
from spice_arena.players import BUILT_IN
from spice_arena.sequences import Sequences
from spice_arena.terminal import progress


class Recipe:
    """Takes a SPEC, a function, a class or an object, and checks at once that it is a model.

    With ``shared``, an object is copied for each problem instead of being fitted in place.
    """

    def __init__(
        self,
        model: object,
        params: Mapping[str, object] | None = None,
        *,
        fit: bool = True,
        shared: bool = False,
    ) -> None:
        self._source = model
        self._params = dict(params or {})
        self._shared = shared
        self._unused = [self._make()]
        self._first = self._unused[0]
        predictor(self._first)
        made_here = isinstance(model, str | type | Program)
        self.needs_training = needs_training(self._first) and (fit or made_here)

    @property
    def name(self) -> str:
        """A name for runs that were given none."""
        source = self._source
        if not isinstance(source, str):
            function = getattr(source, "func", source)
            source = getattr(function, "__name__", type(function).__name__).strip("<>")
        elif not source.startswith(PROGRAM) and ":" in source:
            file, _, attribute = source.rpartition(":")
            source = f"{PureWindowsPath(file).name}:{attribute}"
        return " ".join([source, *(f"{key}={value}" for key, value in self._params.items())])

    def ranker(self, alphabet_size: int, train: Callable[[], Sequences], label: str) -> Ranker:
        """Make the model ready for one problem. ``train`` is called only if it is needed."""
        if not self.needs_training:
            return Ranker(self._first, alphabet_size)
        sequences = train()
        with progress(f"Training on {label}"):
            if isinstance(self._source, str) and self._source in BUILT_IN:
                fitted = fit_built_in(self._source, self._params, sequences)
                return Ranker(fitted.player, alphabet_size)
            return prepare(self._unused.pop() if self._unused else self._make(), sequences)

    def _make(self) -> Any:
        source = self._source
        if isinstance(source, str):
            return load_model(source, self._params)
        if self._shared and not isinstance(source, type) and needs_training(source):
            source = copy_of(source)
        return configure(source, self._params, "the model")
