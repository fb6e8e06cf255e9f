"""How every command finds its database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spice_arena import terminal
from spice_arena.errors import SpiceError

if TYPE_CHECKING:
    from spice_arena_server.service import Service

DEFAULT_DATA = Path("spice-data")

DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help="The folder of the SQLite database. Default: SPICE_DATA, or ./spice-data.",
    ),
]
UrlOption = Annotated[
    str | None,
    typer.Option(
        "--database-url",
        metavar="URL",
        help="postgresql://USER:PASSWORD@HOST/NAME, not with --data. Or SPICE_DATABASE_URL.",
    ),
]
YesFlag = Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")]

# What was given before the command's name, as in `spice-server --data DIR team add …`.
given_first: tuple[Path | None, str | None] = (None, None)


@contextmanager
def opened(data: Path | None, url: str | None, *, create: bool = True) -> Iterator["Service"]:
    """Open and migrate the database that the options, or else the environment, name."""
    from spice_arena_server.service import Service
    from spice_arena_server.storage.database import FILE_NAME, Database, StorageError, sqlite_url
    from spice_arena_server.storage.migrate import migrate

    data, url = _choose(data, url)
    file = (data or DEFAULT_DATA) / FILE_NAME
    if not (create or url or file.exists()):
        raise SpiceError(f"there is no competition in {file.parent}; name its folder with --data")
    database = Database(url or sqlite_url(file))
    try:
        if migrate(database, create=create):
            terminal.note(f"Created a new, empty competition in {database}")
        yield Service(database)
    except StorageError as error:
        raise SpiceError(f"the database {database} failed: {error.cause}") from error
    finally:
        database.close()


def confirm(question: str, yes: bool) -> None:
    """Go on only if the host agrees, now or with --yes."""
    if not (yes or terminal.confirm(question, "pass --yes to go ahead without being asked")):
        raise SpiceError("nothing was changed")


def _choose(data: Path | None, url: str | None) -> tuple[Path | None, str | None]:
    folder = os.environ.get("SPICE_DATA")
    from_environment = Path(folder) if folder else None, os.environ.get("SPICE_DATABASE_URL")
    for choice, names in (
        ((data, url), "--data or --database-url"),
        (given_first, "--data or --database-url"),
        (from_environment, "SPICE_DATA or SPICE_DATABASE_URL"),
    ):
        if all(choice):
            raise SpiceError(f"two databases are named; give {names}, not both")
        if any(choice):
            return choice
    return None, None
