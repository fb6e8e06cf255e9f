"""Real English and real program tokens that need no download: those of the installed Python."""

import keyword
import re
import sysconfig
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from pathlib import Path

from spice_arena_server.problems.progress import Progress
from spice_arena_server.problems.sources.text import paragraphs, sentences

_NOT_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}
_PROSE_IN_CODE = re.compile(r'"""(.*?)"""|((?:^[ ]*# .*?\n)+)', re.S | re.M)
_MARKUP = str.maketrans({"*": "", '"': "", "`": "", "“": "", "”": "", "’": "'", "#": ""})
_SENTENCE = re.compile(r"[A-Z][a-z']*,?(?: (?:[-A-Za-z']+|\d+|\([a-z ]+\))[,;:]?){3,}[.?!]")
_LAYOUT = {
    *(tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT),
    *(tokenize.ENCODING, tokenize.ENDMARKER),
}
# Shorter is a docstring or a bare keyword, and longer is a table of data.
_CODE_LENGTHS = range(3, 200)
_UNREADABLE = (OSError, SyntaxError, ValueError, tokenize.TokenError)


def english(progress: Progress) -> Iterator[str]:
    """Give each plain sentence of the language reference, docstrings and comments, once."""
    seen = set()
    for text in _prose(progress):
        for paragraph in paragraphs(text.translate(_MARKUP).splitlines()):
            for sentence in sentences(paragraph):
                if sentence not in seen and _SENTENCE.fullmatch(sentence):
                    seen.add(sentence)
                    yield sentence


def statements(progress: Progress) -> Iterator[list[str]]:
    """Give the tokens of each statement, with literals by their kind."""
    for tokens in _modules(progress):
        for _, statement in groupby(tokens, lambda token: token.type == tokenize.NEWLINE):
            labels = [t.string if t.type == tokenize.NAME else _kind(t) for t in statement]
            if len(labels) in _CODE_LENGTHS:
                yield labels


def passages(progress: Progress) -> Iterator[list[str]]:
    """Give the kinds of token in each run of code lines, much as a sentence has parts of speech."""
    for tokens in _modules(progress):
        starts = [i for i in range(1, len(tokens)) if tokens[i].start[0] > tokens[i - 1].end[0] + 1]
        for start, stop in pairwise([0, *starts, len(tokens)]):
            if stop - start in _CODE_LENGTHS:
                yield [_kind(token) for token in tokens[start:stop]]


def _kind(token: tokenize.TokenInfo) -> str:
    if token.type == tokenize.OP or keyword.iskeyword(token.string):
        return token.string
    return f"<{tokenize.tok_name[token.type].lower()}>"


def _modules(progress: Progress) -> Iterator[list[tokenize.TokenInfo]]:
    for path in _library(progress):
        with suppress(*_UNREADABLE), path.open("rb") as file:
            yield [token for token in tokenize.tokenize(file.readline) if token.type not in _LAYOUT]


def _prose(progress: Progress) -> Iterator[str]:
    with suppress(ImportError):
        from pydoc_data.topics import topics

        yield from topics.values()
    for path in _library(progress):
        with suppress(*_UNREADABLE), tokenize.open(path) as file:
            for docstring, comment in _PROSE_IN_CODE.findall(file.read()):
                yield docstring or comment


def _library(progress: Progress) -> Iterator[Path]:
    root = Path(sysconfig.get_path("stdlib"))
    skipped = _NOT_LIBRARY | {"pydoc_data"}
    packages = [path for path in root.glob("*") if path.is_dir() and path.name not in skipped]
    found = [*root.glob("*.py"), *(path for package in packages for path in package.rglob("*.py"))]
    paths = [path for path in found if not skipped & set(path.relative_to(root).parts)]
    # Private modules come last: a reader that stops early should meet ordinary code.
    paths.sort(key=lambda path: (path.name.startswith("_"), path.name, path.as_posix()))
    for done, path in enumerate(paths):
        progress("Reading Python's library", done, len(paths))
        yield path
