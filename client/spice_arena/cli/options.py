"""Options that several commands take."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

from spice_arena.errors import ModelError
from spice_arena.terminal.command import report

if TYPE_CHECKING:
    from spice_arena.arena import Arena
    from spice_arena.problem import Problem


def _or_given_before_command(
    context: typer.Context, option: typer.CallbackParam, value: str | None
) -> str | None:
    return value or context.find_root().params.get(option.name or "")


Server = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        callback=_or_given_before_command,
        help="The server. Default: SPICE_SERVER, or the saved login.",
    ),
]
Token = Annotated[
    str | None,
    typer.Option(
        "--token",
        metavar="TOKEN",
        callback=_or_given_before_command,
        help="The team's token. Default: SPICE_TOKEN, or the saved login.",
    ),
]
Problems = Annotated[list[str], typer.Argument(metavar="PROBLEM...", help="Problem ids, or all.")]
Model = Annotated[
    str,
    typer.Option(
        "--model",
        "-m",
        metavar="SPEC",
        help="A built-in player (trigram), your code (my_model.py:name, package.module:name) "
        'or a program ("cmd:Rscript model.R").',
    ),
]
Params = Annotated[
    list[str] | None,
    typer.Option("--param", "-p", metavar="KEY=VALUE", help="A model parameter. May be repeated."),
]


def chosen_problems(arena: "Arena", words: list[str]) -> "list[Problem]":
    """Find the problems that a command line names, with spaces or commas between them."""
    ids = [part for word in words for part in word.split(",") if part]
    return arena.problems(None if "all" in ids else ids)


@contextmanager
def running_a_model() -> Iterator[None]:
    """Keep what the model prints off standard output, which is for the result."""
    try:
        with _descriptor_diverted(), redirect_stdout(sys.stderr):
            yield
    except SystemExit as error:
        failure = ModelError(f"the model's code called sys.exit({error.code!r})")
        failure.__notes__ = getattr(error, "__notes__", [])
        raise failure from error
    except (EOFError, BrokenPipeError) as error:
        # Typer would take these two for the user's leaving, and hide the traceback.
        report(error)
        raise typer.Exit(1) from error


@contextmanager
def _descriptor_diverted() -> Iterator[None]:
    """Catch compiled libraries and child processes too, which do not print through Python."""
    if os.isatty(1):
        yield
        return
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)
