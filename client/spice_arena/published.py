"""What was published about the 2016 contest, and how to know one of its problems by content.

The figures are in ``published.toml``, with their sources.
"""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from spice_arena.formats import write_sequences
from spice_arena.sequences import Sequences


@dataclass(frozen=True)
class Column:
    """One method's scores by the 2016 problem id. A problem with no published figure is absent."""

    title: str
    split: str
    source: str
    scores: dict[str, float]


@dataclass(frozen=True)
class Finalist:
    """A team of 2016, and the sum of its private scores over problems 1 to 15."""

    team: str
    total: float


def columns() -> dict[str, Column]:
    """Give the published columns by name, such as ``trigram_public`` and ``best_private``."""
    return {name: Column(**column) for name, column in _figures()["columns"].items()}


def finalists() -> list[Finalist]:
    """Give the ten best teams of 2016, the winner first."""
    return [Finalist(team, total) for team, total in _figures()["finalists"]["totals"].items()]


def finalists_source() -> str:
    """Say where the final totals were published."""
    source: str = _figures()["finalists"]["source"]
    return source


def identify(public_prefixes: Sequences) -> str | None:
    """Give the 2016 id of the problem that has these public prefixes, in any order, or None."""
    problems: dict[str, str] = _figures()["digests"]
    return problems.get(digest(public_prefixes))


def digest(prefixes: Sequences) -> str:
    """Fingerprint a set of prefixes, whatever their order and the alphabet that they state."""
    lines = write_sequences(prefixes).splitlines()[1:]
    return hashlib.sha256(b"\n".join(sorted(lines))).hexdigest()[:32]


@cache
def _figures() -> dict[str, Any]:
    return tomllib.loads((files("spice_arena") / "published.toml").read_text(encoding="utf-8"))
