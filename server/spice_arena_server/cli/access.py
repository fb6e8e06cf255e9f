"""`spice-server host-token` and `spice-server join-code …`."""

from typing import Annotated

import typer

from spice_arena.terminal import JsonFlag, print_json, say
from spice_arena_server.cli.common import DataOption, UrlOption, opened

join_code = typer.Typer(help="Let teams make themselves at /join.", no_args_is_help=True)


def host_token(json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """Make a token for the console at /host. Any earlier one stops working at once."""
    from spice_arena_server.teams.accounts import rotate_host_token

    with opened(data, url, create=False) as service:
        token = rotate_host_token(service)
    if json:
        print_json({"token": token})
    else:
        say(f"The host's token, shown this once: {token}")


@join_code.command()
def on(
    new: Annotated[bool, typer.Option("--new", help="Replace a code that is in use.")] = False,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Turn joining on, and print the code."""
    from spice_arena_server.teams.joining import open_joining

    with opened(data, url) as service:
        _show(open_joining(service, renew=new), json)


@join_code.command()
def off(json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """Turn joining off. Teams that have joined stay."""
    from spice_arena_server.teams.joining import close_joining

    with opened(data, url) as service:
        close_joining(service)
    _show(None, json)


@join_code.command()
def show(json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """Print the code, if joining is on."""
    with opened(data, url) as service:
        _show(service.current().join_code, json)


def _show(code: str | None, json: bool) -> None:
    if json:
        print_json({"code": code})
    else:
        say(f"Teams join at /join with the code {code}" if code else "Joining is off.")
