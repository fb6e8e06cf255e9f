"""Plain text, by characters or by words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from spice_arena.errors import SpiceError
from spice_arena_server.problems.options import SourceOptions
from spice_arena_server.problems.sources.corpus import Corpus

_SENTENCE_GAP = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["'”’)])) (?![a-z])|(?<=[。！？])""")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")


def read_text(lines: Iterable[str], options: SourceOptions) -> Corpus:
    """Read a sequence a line, sentence, paragraph or word. Words are what spaces set apart."""
    unit, by_words = options.sequences or "lines", options.symbols == "words"
    # An accented letter is one symbol, whether or not the system that saved it split it in two.
    pieces: Iterable[str] = (unicodedata.normalize("NFC", line).strip() for line in lines)
    if unit == "paragraphs":
        pieces = paragraphs(pieces)
    elif unit == "sentences":
        pieces = (sentence for text in paragraphs(pieces) for sentence in sentences(text))
    elif unit == "words":
        if by_words:
            raise SpiceError("with a word for each sequence, the symbols must be chars")
        pieces = (word for line in pieces for word in _WORD.findall(line))
    if options.lowercase:
        pieces = map(str.lower, pieces)
    if unit == "words":
        pieces = dict.fromkeys(pieces)
    rows: Iterable[Iterable[str]] = map(str.split, pieces) if by_words else pieces
    return Corpus.of(rows, f"{unit} of text, by {'words' if by_words else 'characters'}")


def paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """Join the lines between empty ones, with single spaces."""
    words: list[str] = []
    for line in lines:
        if found := line.split():
            words += found
        elif words:
            yield " ".join(words)
            words = []
    if words:
        yield " ".join(words)


def sentences(paragraph: str) -> list[str]:
    """Split after a full stop, question mark or exclamation mark, unless lower case follows."""
    return [sentence.strip() for sentence in _SENTENCE_GAP.split(paragraph)]
