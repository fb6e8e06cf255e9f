"""Play the SPiCe sequence prediction challenge.

>>> arena = Arena("http://localhost:8000", token="…")
>>> arena.play("1", lambda prefix: [3, 0, 1, 2], name="constant").score
"""

from importlib import import_module
from typing import TYPE_CHECKING

from spice_arena.errors import FormatError, ModelError, RefusedError, SpiceError, UnreachableError
from spice_arena.ranking import END

if TYPE_CHECKING:
    from spice_arena.arena import Arena
    from spice_arena.messages import Run
    from spice_arena.models.program import Program
    from spice_arena.models.pytorch import TorchModel
    from spice_arena.models.scikit import SklearnModel
    from spice_arena.offline import Evaluation, evaluate, load_sequences
    from spice_arena.problem import Problem
    from spice_arena.sequences import Sequences

__all__ = [
    "END",
    "Arena",
    "Evaluation",
    "FormatError",
    "ModelError",
    "Problem",
    "Program",
    "RefusedError",
    "Run",
    "Sequences",
    "SklearnModel",
    "SpiceError",
    "TorchModel",
    "UnreachableError",
    "evaluate",
    "load_sequences",
]

# Loaded on first use, so that `spice --help` need not wait for NumPy and pydantic.
_HOMES = {
    "Arena": "arena",
    "Evaluation": "offline",
    "Problem": "problem",
    "Program": "models.program",
    "Run": "messages",
    "Sequences": "sequences",
    "SklearnModel": "models.scikit",
    "TorchModel": "models.pytorch",
    "evaluate": "offline",
    "load_sequences": "offline",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
