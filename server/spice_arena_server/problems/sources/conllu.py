"""The part-of-speech tags of a CoNLL-U treebank."""

import re
from collections.abc import Iterable, Iterator

from spice_arena.errors import FormatError
from spice_arena_server.problems.sources.corpus import Corpus

_COLUMNS = {"upos": 3, "xpos": 4}
_ID = re.compile(r"\d+(?:[-.]\d+)?")


def looks_like_conllu(head: list[str]) -> bool:
    """Look for ten fields, of which the first is a word's number and the seventh its head's."""
    rows = [_fields(line) for line in head if not line.startswith("#")]
    words = [row for row in rows if len(row) == 10 and _ID.fullmatch(row[0])]
    tagged = [row for row in words if re.fullmatch(r"[A-Z_]+ [\d_]+", f"{row[3]} {row[6]}")]
    return 2 * len(tagged) > len(rows)


def read_conllu(lines: Iterable[str], name: str, tags: str) -> Corpus:
    """Read a sequence a sentence. Multi-word ranges and empty nodes have no place in it."""
    return Corpus.of(_sentences(lines, name, tags), "sentences, by part-of-speech tags")


def _fields(line: str) -> list[str]:
    return [field.strip() for field in line.split("\t")] if "\t" in line else line.split()


def _sentences(lines: Iterable[str], name: str, tags: str) -> Iterator[list[str]]:
    sentence: list[str] = []
    tagged = False
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#") or not (sentence or line[0].isdecimal()):
            continue
        fields = _fields(line)
        if len(fields) != 10 or not _ID.fullmatch(fields[0]):
            raise FormatError(
                f"{name}, line {number}: a CoNLL-U word is its number and nine more fields, "
                f"set apart by tabs, but this line has {len(fields)} and begins {fields[0][:20]!r}"
            )
        # The numbering marks the sentences more surely than empty lines, which editors add or drop.
        if fields[0] == "1":
            yield sentence
            sentence = []
        if fields[0].isdecimal():
            sentence.append(fields[_COLUMNS[tags]])
            tagged |= sentence[-1] != "_"
    if not tagged:
        raise FormatError(f"{name} has no {tags.upper()} tags; choose a column with --tags")
    yield sentence
