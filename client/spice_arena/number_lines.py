"""Files of numbers, a record a line: what the sequence, target and ranking formats share."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import FormatError
from spice_arena.sequences import offsets_of
from spice_arena.text import decode

_MAX_TITLE_LINES = 100
_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.I)
# Where something else sets numbers apart, a comma between digits is a decimal mark.
_DECIMAL_COMMA = re.compile(r"\d,\d{1,30} +[-\d]|\d +-?\d+,\d")
_SPACES = str.maketrans('\t;"\xa0\x1a−', "     -")


@dataclass(frozen=True)
class NumberLines:
    """Record i is ``values[offsets[i]:offsets[i + 1]]``, from line ``lines[i]`` of the file."""

    name: str
    values: NDArray[np.int64] | NDArray[np.float64]
    offsets: NDArray[np.int64]
    lines: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, record: int, fault: str) -> FormatError:
        """Make the error for a fault in one record."""
        return FormatError(f"{self.name}, line {self.lines[record]}: {fault}")

    def record_of(self, entry: int) -> int:
        """Find the record that holds ``values[entry]``."""
        return int(np.searchsorted(self.offsets, entry, side="right")) - 1


def read_number_lines(data: bytes, name: str, kind: type[int] | type[float]) -> NumberLines:
    """Read numbers split by spaces, tabs, commas or semicolons, past a title and empty lines."""
    text = decode(data, name).replace("\r\n", "\n").replace("\r", "\n")
    text = text.translate(_SPACES)
    head = islice(re.finditer(r"\S.*", text), _MAX_TITLE_LINES)
    first = next((line for line in head if _is_record(line[0])), None)
    if first is None:
        raise FormatError(f"{name} holds no line of numbers")
    title_lines = text.count("\n", 0, first.start())
    text = text[first.start() :]
    if "," in text:
        text = text.replace(",", "." if _DECIMAL_COMMA.search(text) else " ")

    characters = np.frombuffer(f" {text}\n".encode(), dtype=np.uint8)
    filled = characters > ord(" ")
    word_starts = np.flatnonzero(filled[1:] & ~filled[:-1])
    line_ends = np.flatnonzero(characters == ord("\n"))
    words = np.diff(np.searchsorted(word_starts, line_ends), prepend=0)
    values = _numbers(text, kind, len(word_starts))
    if values is None:
        raise _first_bad_word(text, name, kind, title_lines)
    used = np.flatnonzero(words)
    return NumberLines(name, values, offsets_of(words[used]), used + title_lines + 1)


def _is_record(line: str) -> bool:
    """Tell a record, even one with a slip in it, from a title such as "2016 training data"."""
    words = line[:1000].replace(",", " ").split()
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    return 2 * numbers > len(words) and words[0] != "#"


def _numbers(
    text: str, kind: type[int] | type[float], words: int
) -> NDArray[np.int64] | NDArray[np.float64] | None:
    # NumPy reads a sign with no digits as part of the next number, or as 0.
    if ("-" in text or "+" in text) and re.search(r"[-+](?!\S)", text):
        return None
    # `numpy.savetxt` and pandas write whole numbers as 3.000e+00 and 3.0.
    written = float if any(mark in text for mark in ".eE") else kind
    try:
        values: NDArray[np.int64] | NDArray[np.float64] = np.fromstring(text, written, sep=" ")
    except ValueError:
        return None
    if written is not kind:
        if not ((values == np.floor(values)) & (np.abs(values) < 2**53)).all():
            return None
        values = values.astype(np.int64)
    return values if len(values) == words else None


def _first_bad_word(
    text: str, name: str, kind: type[int] | type[float], title_lines: int
) -> FormatError:
    wanted = "a whole number" if kind is int else "a number"
    for number, line in enumerate(text.split("\n"), title_lines + 1):
        words = [word for word in line.split(" ") if word]
        if words and _numbers(line, kind, len(words)) is None:
            word = next((word for word in words if _numbers(word, kind, 1) is None), line)
            return FormatError(f"{name}, line {number}: {word[:40]!r} is not {wanted}")
    return FormatError(f"{name} holds something that is not {wanted}")
