"""The built-in players, one method a file. None is imported until it is asked for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from spice_arena.errors import ModelError

if TYPE_CHECKING:
    from spice_arena.players.base import Player

BUILT_IN = {
    "random": "random:Random",
    "trigram": "trigram:Trigram",
    "ngrams": "ngrams:Ngrams",
    "kneser-ney": "kneser_ney:KneserNey",
    "spectral": "spectral:Spectral",
    "xgboost": "xgboost:Xgboost",
    "lstm": "lstm:Lstm",
    "hybrid": "hybrid:Hybrid",
    "comb1": "combination:Comb1",
    "comb2": "combination:Comb2",
    "combination": "combination:Combination",
    "champion": "champion:Champion",
}
EXTRA = ("matplotlib", "scipy", "torch", "xgboost")


def player_class(name: str) -> "type[Player]":
    """Find a built-in player by name."""
    if name not in BUILT_IN:
        raise ModelError(f"there is no player {name!r}; the built-in ones: {', '.join(BUILT_IN)}")
    module, _, attribute = BUILT_IN[name].partition(":")
    with needing_extra(f"the player {name}"):
        found: type[Player] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found


def with_seed(params: Mapping[str, object], seed: int) -> dict[str, object]:
    """Add a seed, unless it is the default: the same player must find the same kept fit."""
    return {"seed": seed, **params} if seed else dict(params)


@contextmanager
def needing_extra(what: str) -> Iterator[None]:
    """Turn the failure to import a library of the ``players`` extra into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in EXTRA:
            raise
        hint = ". pytorch.org has a small build for the CPU" if library == "torch" else ""
        raise ModelError(
            f"{what} needs {library}, which is not installed. Install it alone, or with "
            'the players extra: pip install ".[players]" in a clone, or the line on your '
            f"server's Get started page{hint}"
        ) from None
