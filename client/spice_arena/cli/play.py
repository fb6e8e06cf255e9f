"""``spice play``."""

import re
import shlex
import subprocess
import sys
from typing import Annotated, Literal

import typer

import spice_arena
from spice_arena.cli.options import (
    Model,
    Params,
    Problems,
    Server,
    Token,
    chosen_problems,
    running_a_model,
)
from spice_arena.cli.reports import print_runs
from spice_arena.terminal import JsonFlag, note


def play(
    problems: Problems,
    model: Model,
    params: Params = None,
    name: Annotated[str | None, typer.Option(help="The run's name. Default: the model's.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on the run of that name.")
    ] = False,
    private: Annotated[
        bool, typer.Option("--private", help="Play the private set, which can be done once.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask to confirm.")] = False,
    at_once: Annotated[
        int, typer.Option(min=1, metavar="N", help="Problems held in memory and played together.")
    ] = 16,
    transport: Annotated[
        Literal["auto", "websocket", "http"], typer.Option(help="auto prefers WebSocket.")
    ] = "auto",
    patience: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for a lost server.")
    ] = 600,
    server: Server = None,
    token: Token = None,
    as_json: JsonFlag = False,
) -> None:
    """Download, train and play."""
    from spice_arena.models import parse_params
    from spice_arena.models.recipe import Recipe
    from spice_arena.playing.entry import Advice, Entry, Options

    arena = spice_arena.Arena(server, token, patience=patience)
    advice = Advice(_how_to_resume, "add --yes to play the private set")
    options = Options(advice, name, private, resume, yes, transport, at_once)
    chosen = chosen_problems(arena, problems)
    with running_a_model():
        entry = Entry(arena.api, Recipe(model, parse_params(params or [])), options)
    try:
        with running_a_model():
            runs = entry.play(chosen, skip_unplayable="all" in problems)
    except BaseException as error:
        if entry.finished:
            print_runs(entry.finished.values(), as_json)
        if isinstance(error, KeyboardInterrupt):
            note("\n".join(["\nInterrupted.", *getattr(error, "__notes__", [])]))
        raise
    print_runs(runs, as_json)


def _how_to_resume(name: str) -> str:
    words = sys.argv[1:]
    if any(word.startswith("--token") for word in words):
        # Repeating the whole line would put the token in whatever log this goes to.
        return f"To carry on, run the same command with {_join(['--name', name, '--resume'])}"
    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if before != "--name" and not re.fullmatch(r"--resume|--name(=.*)?", word)
    ]
    return f"To carry on:\n  {_join(['spice', *kept, '--name', name, '--resume'])}"


def _join(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
