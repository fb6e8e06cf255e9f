"""Turn any model into a ranker: a function from a prefix to a checked ranking."""

from spice_arena.models.fitted import Fitted, code_digest, fit_built_in
from spice_arena.models.ranker import Ranker, needs_training, prepare
from spice_arena.models.specs import load_model, parse_params

__all__ = [
    "Fitted",
    "Ranker",
    "code_digest",
    "fit_built_in",
    "load_model",
    "needs_training",
    "parse_params",
    "prepare",
]
