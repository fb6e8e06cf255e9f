"""The 2016 file formats. Readers take a file's bytes and its name, which their errors quote."""

import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from spice_arena.metric import ideal_gains
from spice_arena.number_lines import NumberLines, read_number_lines
from spice_arena.ranking import END, as_five
from spice_arena.sequences import MAX_ALPHABET_SIZE, Sequences, Targets, offsets_of

# Words written at a time, which keeps the padded copies small.
_PIECE = 2**16


def read_sequences(data: bytes, name: str) -> Sequences:
    """Read a training or prefix file: ``count alphabet``, then ``length s1 … sn`` a line."""
    file = read_number_lines(data, name, int)
    if file.offsets[1] != 2:
        raise file.error(0, "the header must be two numbers: the sequence count and alphabet size")
    count, alphabet_size = int(file.values[0]), int(file.values[1])
    if not 1 <= alphabet_size <= MAX_ALPHABET_SIZE:
        raise file.error(0, f"the alphabet size must be from 1 to {MAX_ALPHABET_SIZE:,}")

    starts = file.offsets[1:-1]
    lengths = np.diff(file.offsets)[1:] - 1
    if (row := _first(file.values[starts] != lengths)) is not None:
        stated = file.values[starts[row]]
        raise file.error(row + 1, f"the length says {stated}, but {lengths[row]} symbols follow")
    if count != len(starts):
        raise file.error(0, f"the header says {count} sequences, but {len(starts)} follow")

    is_symbol = np.ones(len(file.values), dtype=bool)
    is_symbol[:2] = is_symbol[starts] = False
    _check_symbols(file, is_symbol, 0, alphabet_size)
    return Sequences(file.values[is_symbol].astype(np.int32), offsets_of(lengths), alphabet_size)


def read_targets(
    data: bytes, name: str, count: int, alphabet_size: int = MAX_ALPHABET_SIZE, of: str = "prefixes"
) -> tuple[Targets, str | None]:
    """Read ``denominator symbol p symbol p …`` for ``count`` prefixes. Also gives a note, if any.

    Stored denominators are rounded, so they are checked for form and otherwise ignored.
    """
    file = read_number_lines(data, name, float)
    widths = np.diff(file.offsets)
    if (row := _first((widths < 3) | (widths % 2 == 0))) is not None:
        raise file.error(row, "a target is a denominator, then pairs of symbol and probability")

    columns = np.arange(len(file.values)) - np.repeat(file.offsets[:-1], widths)
    is_symbol = columns % 2 == 1
    _check_symbols(file, is_symbol, END, alphabet_size)
    usable = np.isfinite(file.values) & (file.values >= 0)
    if (entry := _first(~is_symbol & ~usable)) is not None:
        value = file.values[entry]
        fault = "is negative" if value < 0 else "is not a finite number"
        raise file.error(file.record_of(entry), f"the probability {value} {fault}")

    targets = Targets(
        file.values[is_symbol].astype(np.int32),
        file.values[~is_symbol & (columns > 0)].astype(np.float64),
        offsets_of(widths // 2),
    )
    if (
        row := _first(np.add.reduceat(targets.probabilities, targets.offsets[:-1]) == 0)
    ) is not None:
        raise file.error(row, "every probability is zero, so no ranking could score")
    rows = targets.rows
    by_symbol = targets.symbols[np.lexsort((targets.symbols, rows))]
    if (entry := _first((np.diff(by_symbol) == 0) & (np.diff(rows) == 0))) is not None:
        raise file.error(int(rows[entry]), f"symbol {by_symbol[entry]} is listed twice")

    if len(targets) == count:
        return targets, None
    if _is_problem_4_of_2016(targets, count):
        note = f"{name} has {count + 1} targets for {count} {of}; the last is surplus, as in 2016"
        return targets.take(np.arange(count)), note
    raise file.error(min(count, len(file) - 1), f"there are {len(file)} targets for {count} {of}")


def read_rankings(data: bytes, name: str) -> NDArray[np.int32]:
    """Read one ranking a line, with the 2016 scorer's tolerance, as five columns."""
    file = read_number_lines(data, name, int)
    values = file.values.astype(np.int64).tolist()
    rows = (values[start:stop] for start, stop in pairwise(file.offsets.tolist()))
    return np.array([as_five(row, MAX_ALPHABET_SIZE) for row in rows], dtype=np.int32)


def prefix_line(prefix: Sequence[int]) -> str:
    """Write one sequence, length first, with no line feed."""
    return " ".join(map(str, (len(prefix), *prefix)))


def write_sequences(sequences: Sequences) -> bytes:
    """Write a training or prefix file, with single spaces and none at the end of a line."""
    header = f"{len(sequences)} {sequences.alphabet_size}".encode()
    lengths, length_index = np.unique(sequences.lengths, return_inverse=True)
    words = [b" %d" % symbol for symbol in range(sequences.alphabet_size)]
    words += [b"\n%d" % length for length in lengths.tolist()]
    chosen = np.insert(
        sequences.symbols, sequences.offsets[:-1], length_index + sequences.alphabet_size
    )
    # The array pads every word with NULs to the width of the longest.
    padded = np.array(words)
    pieces = (padded[chosen[start : start + _PIECE]] for start in range(0, len(chosen), _PIECE))
    return b"".join([header, *(piece.tobytes().translate(None, b"\0") for piece in pieces), b"\n"])


def write_targets(targets: Targets) -> bytes:
    """Write a target file that reads back to the same numbers."""
    ordered = targets.by_falling_probability()
    rows = zip(ideal_gains(ordered).tolist(), pairwise(ordered.offsets.tolist()), strict=True)
    lines = []
    for gain, (a, b) in rows:
        pairs = zip(ordered.symbols[a:b].tolist(), ordered.probabilities[a:b].tolist(), strict=True)
        lines.append(f"{gain!r} {' '.join([f'{symbol} {p!r}' for symbol, p in pairs])}\n".encode())
    return b"".join(lines)


def write_rankings(rankings: Iterable[Sequence[int]]) -> str:
    """Write a rankings file."""
    return "".join(" ".join(map(str, ranking)) + "\n" for ranking in rankings)


def _first(mask: NDArray[np.bool_]) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def _check_symbols(file: NumberLines, is_symbol: NDArray[np.bool_], low: int, size: int) -> None:
    known = (file.values >= low) & (file.values < size)
    if file.values.dtype.kind == "f":
        known &= file.values == np.floor(file.values)
    if (entry := _first(is_symbol & ~known)) is not None:
        fault = (
            f"symbol {file.values[entry]:.15g} is outside the alphabet, which is 0 to {size - 1}"
        )
        raise file.error(file.record_of(entry), fault)


def _is_problem_4_of_2016(targets: Targets, count: int) -> bool:
    """Know the one 2016 file with a surplus target by its content: any other is a mistake."""
    checksum = zlib.crc32(targets.symbols.astype("<i4").tobytes())
    return (len(targets), count, checksum) == (749, 748, 0xBE11DC01)
