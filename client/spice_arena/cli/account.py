"""``spice login`` and ``spice logout``."""

import getpass
import os
import sys
from typing import Annotated

import typer

from spice_arena.cli.options import Server, Token
from spice_arena.terminal import JsonFlag, print_json, say


def login(
    address: Annotated[str | None, typer.Argument(help="Like http://host:8000.")] = None,
    server: Server = None,
    token: Token = None,
    as_json: JsonFlag = False,
) -> None:
    """Check a team's token, and save it for the other commands."""
    from spice_arena.login import find_server, log_in

    found = find_server(address or server)
    team = log_in(found, token or os.environ.get("SPICE_TOKEN") or _ask_for_token())
    if as_json:
        print_json({"server": str(found), **team.model_dump()})
    else:
        say(f"Logged in to {found} as {team.name}.")


def logout() -> None:
    """Forget the saved tokens, as on a shared computer."""
    from spice_arena.login import log_out

    log_out()
    say("Logged out.")


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return getpass.getpass("Team token (hidden as you type): ")
    return sys.stdin.readline()
