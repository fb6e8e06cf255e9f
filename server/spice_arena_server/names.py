"""Names that people choose, for teams, students and runs."""

import unicodedata

from spice_arena.errors import RefusedError

MAX_NAME = 100

# Persian words and joined emoji need these two invisible characters.
_JOINERS = str.maketrans("", "", "\u200c\u200d")


def clean_name(text: str, what: str, longest: int = MAX_NAME) -> str:
    """Give ``text`` with single spaces, or refuse it. ``what`` starts the error's sentence."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    visible = name.translate(_JOINERS)
    if not visible:
        raise RefusedError("invalid", f"{what} is empty")
    if len(name) > longest:
        raise RefusedError("invalid", f"{what} has {len(name)} characters; at most {longest} fit")
    if not visible.isprintable():
        raise RefusedError("invalid", f"{what} {name!r} holds a character that cannot be shown")
    return name


def name_key(name: str) -> str:
    """Give what two names share when they differ only in case, spacing or character width."""
    return " ".join(unicodedata.normalize("NFKC", name).translate(_JOINERS).casefold().split())
