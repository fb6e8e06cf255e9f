"""Finding the reader for a source: a file, a stored problem, or the installed Python."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from spice_arena.errors import FormatError, SpiceError
from spice_arena.formats import read_sequences
from spice_arena.text import decode
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.options import MAX_ALPHABET, SourceOptions
from spice_arena_server.problems.progress import Progress, silent
from spice_arena_server.problems.sources import python
from spice_arena_server.problems.sources.conllu import looks_like_conllu, read_conllu
from spice_arena_server.problems.sources.corpus import Corpus
from spice_arena_server.problems.sources.event_log import looks_like_event_log, read_event_log
from spice_arena_server.problems.sources.fasta import looks_like_fasta, read_fasta
from spice_arena_server.problems.sources.text import read_text

MAX_SOURCE_BYTES = 256 * 2**20

_SUFFIXES = {
    **dict.fromkeys((".fasta", ".fa", ".faa", ".fna", ".fas", ".afa"), "fasta"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".spice", ".pautomac", ".taysir"), "spice"),
    ".conllu": "conllu",
}
# The options that mean something for one format only.
_ONLY_FOR = {
    **dict.fromkeys(("case_column", "event_column", "time_column", "dates"), "csv"),
    "sequences": "text",
    "tags": "conllu",
}
_WHOLE = re.compile(r"\d+(?:\.0*)?")
_PYTHON = ("python:english", "python:tokens", "python:syntax")


@dataclass(frozen=True)
class Workshop:
    """Where sources are looked for, and who hears of progress."""

    folder: Path = Path()
    find_problem: Callable[[str], Draft | None] = lambda problem_id: None
    progress: Progress = silent


def read_source(
    options: SourceOptions, workshop: Workshop, rng: np.random.Generator, enough: int | None = None
) -> Corpus:
    """Read and number the sequences. Python's own library is read only as far as ``enough``."""
    corpus = _read(options, workshop, enough)
    if options.alphabet:
        corpus = corpus.limited_to(options.alphabet)
    if (size := corpus.sequences.alphabet_size) > MAX_ALPHABET:
        raise SpiceError(
            f"{options.source} has {size:,} different symbols, and the limit is {MAX_ALPHABET:,}; "
            "keep the commonest with --alphabet"
        )
    # Labels are numbered in sorted order, which would give hidden ones away.
    shuffle = options.hide_labels if options.shuffle is None else options.shuffle
    return corpus.shuffled(rng) if shuffle else corpus


def _read(options: SourceOptions, workshop: Workshop, enough: int | None) -> Corpus:
    source = options.source
    if source in _PYTHON:
        return replace(_read_python(options, workshop.progress, enough), open_to_teams=True)
    path = workshop.folder / Path(source).expanduser()
    if not source.startswith("problem:") and path.exists() and not path.is_dir():
        return _read_file(path, options, workshop.progress)
    problem = workshop.find_problem(source.removeprefix("problem:"))
    if problem is None:
        raise FormatError(
            f"there is no file or problem {source}; a source is a file, the id of a problem, "
            f"or one of {', '.join(_PYTHON)}"
        )
    if problem.train is None:
        raise SpiceError(f"problem {problem.id} has no training sequences")
    # What the host hid in one problem must not come out through another.
    labels = None if problem.labels_hidden and not options.hide_labels else problem.labels
    return Corpus(problem.train, labels, "sequences of symbols", open_to_teams=True)


def _read_python(options: SourceOptions, progress: Progress, enough: int | None) -> Corpus:
    if options.source == "python:english":
        unit = options.sequences or "sentences"
        lines = islice(python.english(progress), None if unit == "words" else enough)
        a_line_each = {"sequences": "words" if unit == "words" else "lines"}
        corpus = read_text(lines, options.model_copy(update=a_line_each))
        by = "words" if options.symbols == "words" else "characters"
        return replace(corpus, what=f"English {unit} from Python's documentation, by {by}")
    if options.source == "python:tokens":
        rows, what = python.statements(progress), "statements from Python's library, by tokens"
    else:
        rows, what = python.passages(progress), "passages of Python's library, by kinds of token"
    return Corpus.of(islice(rows, enough), what)


def _read_file(path: Path, options: SourceOptions, progress: Progress) -> Corpus:
    name = path.name
    progress(f"Reading {name}", 0, 1)
    data = _bytes_of(path)
    lines = _lines_of(data, name)
    kind = options.format or _format_of(path, lines, options)
    for option, needed in _ONLY_FOR.items():
        if getattr(options, option) and kind != needed:
            raise SpiceError(
                f"--{option.replace('_', '-')} is for the format {needed}, but {name} reads as "
                f"{kind}; leave it out, or give --format {needed}"
            )
    if kind == "spice":
        return Corpus(read_sequences(data, name), None, "sequences of symbols")
    if kind == "csv":
        return read_event_log(lines, name, options)
    tracked = _tracked(lines, f"Reading {name}", progress)
    if kind == "fasta":
        return read_fasta(tracked, name)
    if kind == "conllu":
        return read_conllu(tracked, name, options.tags or "upos")
    return read_text(tracked, options)


def _bytes_of(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"cannot read {path}: {error}") from error
    if len(data) > MAX_SOURCE_BYTES:
        raise FormatError(f"{path.name} holds over {MAX_SOURCE_BYTES >> 20} MiB; use a part of it")
    if data.startswith((b"PK\3\4", b"%PDF-", b"\xd0\xcf\x11\xe0")):
        raise FormatError(f"{path.name} is a document, workbook or zip; save it as text or CSV")
    return data


def _lines_of(data: bytes, name: str) -> list[str]:
    text = decode(data, name)
    if "\0" in text:
        raise FormatError(f"{name} is not text; save it as plain text, in UTF-8")
    # Files that were joined keep their byte-order marks, and DOS ended a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a").replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _format_of(path: Path, lines: list[str], options: SourceOptions) -> str:
    """Go by the content first: people add .txt to any file, and spreadsheets add .csv."""
    head = list(islice(filter(None, (line.strip() for line in lines)), 50))
    if head and re.match(r"<\?xml\b|<log[\s>]", head[0]):
        raise FormatError(
            f"{path.name} is XML. Export an XES log as CSV; to read the markup itself, give "
            "--format text"
        )
    if _looks_like_sequence_file(head):
        return "spice"
    if options.case_column or options.event_column or looks_like_event_log(head, options):
        return "csv"
    if looks_like_conllu(head):
        return "conllu"
    if looks_like_fasta(head):
        return "fasta"
    suffixes = [suffix.lower() for suffix in path.suffixes]
    return next((_SUFFIXES[suffix] for suffix in suffixes if suffix in _SUFFIXES), "text")


def _looks_like_sequence_file(head: list[str]) -> bool:
    """Most lines begin with the count of the numbers that follow."""
    rows = [re.findall(r'[^\s,;"]+', line) for line in head]
    whole = [row for row in rows if row and all(map(_WHOLE.fullmatch, (row[0], row[-1])))]
    counted = [row for row in whole if float(row[0]) == len(row) - 1]
    return 2 * len(counted) > len(head)


def _tracked(lines: list[str], stage: str, progress: Progress) -> Iterator[str]:
    step = 10_000
    for done in range(0, len(lines), step):
        progress(stage, done, len(lines))
        yield from lines[done : done + step]
    progress(stage, len(lines), len(lines))
