"""A player's settings: a named preset, with the user's changes checked and applied."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Generic, TypeVar

from spice_arena.errors import ModelError
from spice_arena.players.base import Player


def setting(default: float, least: float, most: float = math.inf) -> Any:
    """Declare a numeric setting and its range."""
    return field(default=default, metadata={"range": (least, most)})


def one_of(default: str, *others: str) -> Any:
    """Declare a setting that is one of a few words."""
    return field(default=default, metadata={"choices": (default, *others)})


@dataclass(frozen=True)
class Settings:
    """The base of each player's settings. A field's default is that of the ``default`` preset."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value, rule = getattr(self, declared.name), declared.metadata
            if "choices" in rule:
                allowed, wanted = value in rule["choices"], f"one of {', '.join(rule['choices'])}"
            elif "range" in rule:
                least, most = rule["range"]
                kinds = (int,) if declared.type is int else (int, float)
                allowed = type(value) in kinds and least <= value <= most and value < math.inf
                wanted = "a whole number" if declared.type is int else "a number"
                wanted += f" from {least} to {most}" if most < math.inf else f" of {least} or more"
            else:
                allowed, wanted = isinstance(value, bool), "true or false"
            if not allowed:
                raise ModelError(f"the setting {declared.name} must be {wanted}, not {value!r}")


S = TypeVar("S", bound=Settings)


class PresetPlayer(Player, Generic[S]):
    """A player made as ``Player(preset="paper", seed=1, some_setting=2)``."""

    PRESETS: ClassVar[Mapping[str, Any]]
    settings: S

    def __init__(self, *, preset: str = "default", seed: int = 0, **changes: Any) -> None:
        if not isinstance(preset, str) or preset not in self.PRESETS:
            raise ModelError(f"there is no preset {preset!r}; use {' or '.join(self.PRESETS)}")
        known = [declared.name for declared in fields(self.PRESETS[preset])]
        if unknown := [name for name in changes if name not in known]:
            raise ModelError(
                f"there is no setting {unknown[0]!r}; there are preset, seed, {', '.join(known)}"
            )
        self.seed = checked_seed(seed)
        self.settings = replace(self.PRESETS[preset], **changes)


def checked_seed(seed: object) -> int:
    """Refuse a seed that NumPy, PyTorch or XGBoost would."""
    if type(seed) is not int or not 0 <= seed < 2**63:
        raise ModelError(f"the seed must be a whole number from 0 to 2^63 - 1, not {seed!r}")
    return seed
