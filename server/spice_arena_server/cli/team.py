"""`spice-server team …`."""

from dataclasses import asdict

import typer

from spice_arena.terminal import JsonFlag, print_json, say
from spice_arena_server.cli.common import DataOption, UrlOption, opened

app = typer.Typer(help="Make and manage teams.", no_args_is_help=True)


@app.command()
def add(name: str, json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """Make a team, and print its token. The token is shown this once."""
    from spice_arena_server.teams.accounts import add_team

    with opened(data, url) as service:
        team = add_team(service, name)
    if json:
        print_json(asdict(team))
    else:
        say(f"The token of {team.name}, shown this once: {team.token}")
