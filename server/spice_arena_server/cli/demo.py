"""`spice-server demo`."""

import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from spice_arena.terminal import say
from spice_arena_server.cli import common
from spice_arena_server.cli.bars import bars
from spice_arena_server.cli.serve import HostOption, PortOption

DEFAULT_FOLDER = Path("spice-demo")


def demo(
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The demo's folder. Default: ./spice-demo.")
    ] = None,
) -> None:
    """Set up a small competition, serve it, and say how to play."""
    from spice_arena_server.recipes.demo import TEAM, set_up_demo
    from spice_arena_server.web import server

    folder = data or common.given_first[0] or DEFAULT_FOLDER
    with server.listen(host, port) as listener, common.opened(folder, None) as service:
        with bars() as progress:
            tokens = set_up_demo(service, folder, progress)
        address = server.address_of(listener)
        play = ["play", "1", "--model", "trigram", "--server", address, "--token", tokens.team]
        say(
            f"The demo is at {address}\n"
            f"Team {TEAM} has the token {tokens.team}\n\n"
            f"To play, paste this into another terminal:\n\n    {_spice_line(play)}\n\n"
            f"The host signs in at {address}/host with {tokens.host}\n"
            f"Everything is kept in {folder}. Ctrl-C stops the server."
        )
        server.serve(service, listener)


def _spice_line(arguments: list[str]) -> str:
    """Name `spice` in full: the other terminal may not have this environment activated."""
    script = shutil.which("spice", path=sysconfig.get_path("scripts"))
    words = [script, *arguments] if script else [sys.executable, "-m", "spice_arena", *arguments]
    if sys.platform != "win32":
        return shlex.join(words)
    line = subprocess.list2cmdline(words)
    # PowerShell would take a quoted path for a string to print.
    return f"& {line}" if line.startswith('"') else line
