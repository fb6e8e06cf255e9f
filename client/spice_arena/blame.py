"""Tells an exception in the user's code from one of ours. It keeps its type and its traceback."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spice_arena.errors import SpiceError

_MARK = "_raised_by_model"
_PACKAGE = Path(__file__).parent


def blame_user(error: Exception) -> None:
    """Mark an exception as raised by the user's code."""
    if not isinstance(error, SpiceError):
        vars(error)[_MARK] = True


@contextmanager
def users_code() -> Iterator[None]:
    """Mark whatever the block raises."""
    try:
        yield
    except Exception as error:
        blame_user(error)
        raise


def is_users(error: BaseException) -> bool:
    """Tell whether an exception was marked."""
    return _MARK in vars(error)


def users_traceback(error: BaseException) -> str:
    """Format an exception without the frames that lead to the user's code."""
    summary = traceback.TracebackException.from_exception(error)
    ours = [Path(frame.filename).is_relative_to(_PACKAGE) for frame in summary.stack]
    start = len(ours) - ours[::-1].index(True) if any(ours) else 0
    theirs = [frame for frame in summary.stack[start:] if not frame.filename.startswith("<frozen")]
    if theirs or isinstance(error, SyntaxError):
        summary.stack[:] = theirs
    return "".join(summary.format()).rstrip()
