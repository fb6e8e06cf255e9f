"""FASTA files of proteins or nucleotides."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from spice_arena.errors import FormatError
from spice_arena_server.problems.sources.corpus import Corpus

# Alignment gaps, the stop mark, and the spaces and position numbers of a pasted listing.
_NOT_RESIDUES = re.compile(r"[-.*\s\d]+")
_STRANGER = re.compile(r"[^A-Za-z]")


def looks_like_fasta(head: list[str]) -> bool:
    """Tell FASTA, where a name is followed by a run of letters, from quoted mail."""
    named = [after for line, after in pairwise(head) if line.startswith(">")]
    bodies = [line for line in named if not line.startswith((">", ";"))]
    residues = [line for line in bodies if re.fullmatch(r"[-.*A-Za-z]+|[-.*A-Z\s\d]+", line)]
    return 2 * len(residues) > len(bodies) and any(line.startswith(">") for line in head[:5])


def read_fasta(lines: Iterable[str], name: str) -> Corpus:
    """Read a sequence a record, in upper case and without alignment gaps."""
    return Corpus.of(_records(lines, name), "biological sequences, by residues")


def _records(lines: Iterable[str], name: str) -> Iterator[str]:
    parts: list[str] | None = None
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith(">"):
            yield "".join(parts or ())
            parts = []
        elif parts is not None and not line.startswith((";", "#")):
            residues = _NOT_RESIDUES.sub("", line)
            if stranger := _STRANGER.search(residues):
                raise FormatError(f"{name}, line {number}: {stranger[0]!r} is not a residue")
            parts.append(residues.upper())
    if parts is None:
        raise FormatError(f"{name} is not FASTA: no line starts with >")
    yield "".join(parts)
