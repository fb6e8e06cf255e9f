"""`spice-server settings …`."""

from typing import TYPE_CHECKING, Annotated

import typer

from spice_arena.errors import SpiceError
from spice_arena.terminal import JsonFlag, print_json, print_table
from spice_arena_server.cli.common import DataOption, UrlOption, opened

if TYPE_CHECKING:
    from spice_arena_server.competition.settings import Settings

app = typer.Typer(help="Set the title, times and quota.", no_args_is_help=True)


@app.command()
def show(json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """List every setting, with its value and meaning."""
    with opened(data, url) as service:
        _show(service.current().settings, json)


@app.command("set")
def set_(
    pairs: Annotated[list[str], typer.Argument(metavar="NAME=VALUE…")],
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Change settings, all or none. A time is 2027-03-01 14:30, 14:30, +90m, now or none."""
    from spice_arena_server.competition.acts import change_settings

    changes = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise SpiceError(
                f"{pair!r} is not NAME=VALUE; put quotes round a value with spaces, as in "
                'title="Lab 3"'
            )
        changes[name.replace("-", "_")] = value
    with opened(data, url) as service:
        _show(change_settings(service, **changes), json)


def _show(settings: "Settings", json: bool) -> None:
    from spice_arena_server.competition.acts import show_value

    if json:
        print_json(settings)
        return
    fields = type(settings).model_fields
    rows = ((key, show_value(settings, value), fields[key].description) for key, value in settings)
    print_table(("setting", "value", "meaning"), rows)
