"""The built-in players, one method a file. None is imported until it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from spice_arena.errors import ModelError

if TYPE_CHECKING:
    from spice_arena.players.base import Player

BUILT_IN = {
    "random": "random:Random",
    "trigram": "trigram:Trigram",
}


def player_class(name: str) -> "type[Player]":
    """Find a built-in player by name."""
    if name not in BUILT_IN:
        raise ModelError(f"there is no player {name!r}; the built-in ones: {', '.join(BUILT_IN)}")
    module, _, attribute = BUILT_IN[name].partition(":")
    found: type[Player] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found
