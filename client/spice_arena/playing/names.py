"""Which name public runs take, so that two models' answers never mix by accident."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count

from spice_arena.errors import SpiceError
from spice_arena.messages import MAX_RUN_NAME, Run


def checked(name: str) -> str:
    """Refuse a name that the server would, before any time goes into training."""
    name = _as_stored(name)
    if not 0 < len(name) <= MAX_RUN_NAME or "Cc" in map(unicodedata.category, name):
        raise SpiceError(f"a run's name must be 1 to {MAX_RUN_NAME} printable characters")
    return name


def made_fit(description: str) -> str:
    """Make a name from the description of a model."""
    printable = "".join(letter if letter.isprintable() else " " for letter in description)
    return _as_stored(printable)[:MAX_RUN_NAME].rstrip()


def numbered(name: str, number: int) -> str:
    """Give ``name``, ``name (2)``, ``name (3)`` …"""
    ending = f" ({number})" if number > 1 else ""
    return name[: MAX_RUN_NAME - len(ending)].rstrip() + ending


def unused(name: str, used: Iterable[str]) -> str:
    """Give the first numbered form of ``name`` that is not in ``used``."""
    taken = set(used)
    return next(form for number in count(1) if (form := numbered(name, number)) not in taken)


def to_resume(name: str, runs: Sequence[Run], exact_first: bool) -> str:
    """Pick among the numbered forms of ``name``: the latest with an open run, else ``name``."""
    still_open = {run.name for run in runs if run.state == "open"}
    if exact_first and name in still_open:
        return name
    forms = (numbered(name, number) for number in range(len(runs) + 1, 0, -1))
    return next((form for form in forms if form in still_open), name)


def _as_stored(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())
