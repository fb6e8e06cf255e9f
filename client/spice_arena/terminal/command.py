"""How a command starts and fails."""

import sys
from typing import Annotated

import typer

from spice_arena.blame import is_users, users_traceback
from spice_arena.errors import SpiceError
from spice_arena.terminal.output import note

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


def run(app: typer.Typer) -> None:
    """Run a command. Typer itself makes Ctrl-C exit with 130, and keeps a broken pipe quiet."""
    app.pretty_exceptions_enable = False
    try:
        app()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if not (is_users(error) or isinstance(error, SpiceError | OSError)):
            raise
        report(error)
        sys.exit(1)


def report(error: Exception) -> None:
    """Print an error as a sentence, or as a traceback if the user's own code raised it."""
    if is_users(error):
        note(users_traceback(error))
        return
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    note("\n".join([f"Error: {message}", *getattr(error, "__notes__", [])]))
