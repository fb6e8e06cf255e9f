"""Lines, tables, JSON and questions."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from spice_arena.errors import SpiceError

# Control characters, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[-–]?|[-+]?[\d,]*\.?\d+%?")


def plain(text: str) -> str:
    """Make one line that a terminal shows as it is, by writing control characters as escapes."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    """Print a result on standard output. Lines are never wrapped, so they can be pasted."""
    _write(sys.stdout, text)


def note(text: str = "") -> None:
    """Print a remark on standard error."""
    _write(sys.stderr, text)


def print_json(value: object) -> None:
    """Print pydantic models, dataclasses, lists, dicts and datetimes as JSON, in ASCII."""
    from pydantic_core import to_jsonable_python

    say(json.dumps(to_jsonable_python(value, inf_nan_mode="null"), indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a line per row, with numbers to the right. None is blank, and nothing is cut short."""
    from rich.cells import cell_len

    table = [["" if cell is None else plain(str(cell)) for cell in row] for row in (columns, *rows)]
    padded = []
    for cells in zip(*table, strict=True):
        width = max(map(cell_len, cells))
        numbers = all(_NUMBER.fullmatch(cell) for cell in cells[1:])
        gaps = ((" " * (width - cell_len(cell)), cell) for cell in cells)
        column = [gap + cell if numbers else cell + gap for gap, cell in gaps]
        padded.append([column[0], "-" * width, *column[1:]])
    say("\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True)))


def confirm(question: str, otherwise: str) -> bool:
    """Ask for a yes. Where nobody can answer, fail with ``otherwise``: how to say yes up front."""
    prompt = f"{plain(question)} [y/N] "
    if not in_notebook():
        _write(sys.stderr, prompt, end="")
        prompt = ""
    try:
        return input(prompt).strip().lower() in ("y", "yes")
    except (EOFError, OSError, RuntimeError):
        note()
        raise SpiceError(f"nobody is there to confirm; {otherwise}") from None


def in_notebook() -> bool:
    """Tell whether this is a Jupyter kernel."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _write(stream: TextIO, text: str, end: str = "\n") -> None:
    safe = "\n".join(map(plain, text.split("\n"))) + end
    encoding = getattr(stream, "encoding", None) or "utf-8"
    stream.write(safe.encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()
