"""`spice-server backup`, `restore` and `rescore`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from spice_arena.errors import SpiceError
from spice_arena.terminal import JsonFlag, print_json, print_table, say
from spice_arena_server.cli.common import DataOption, UrlOption, YesFlag, confirm, opened


def backup(
    file: Path, yes: YesFlag = False, data: DataOption = None, url: UrlOption = None
) -> None:
    """Copy the whole competition into one file, while people play."""
    from spice_arena_server.storage import backup

    with opened(data, url, create=False) as service:
        if file.is_file():
            confirm(f"{file} exists. Replace it?", yes)
        backup.backup(service.database, file)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB). It holds the private targets.")


def restore(
    file: Path, yes: YesFlag = False, data: DataOption = None, url: UrlOption = None
) -> None:
    """Check a backup, then make it the competition, on SQLite or PostgreSQL."""
    from spice_arena_server.competition import restoring
    from spice_arena_server.storage.backup import checked

    with checked(file) as copy, opened(data, url) as service:
        held = service.current()
        if replace := not restoring.is_untouched(held):
            contents = f"teams: {len(held.teams)}, problems: {len(held.problems)}"
            confirm(
                f"{service.database} holds a competition ({contents}). Replace it for good?", yes
            )
        restoring.restore(service, copy, replace=replace)
        say(f"Restored {service.current().settings.title} into {service.database}")


def rescore(
    write: Annotated[bool, typer.Option("--write", help="Store the recomputed scores.")] = False,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Score every finished run again from its rankings, and report those that differ."""
    from spice_arena_server.runs import rescoring

    with opened(data, url, create=False) as service:
        count, differences = rescoring.rescore(service, write=write)
    rows = [asdict(each) for each in differences]
    if json:
        print_json({"runs": count, "differences": rows})
    else:
        if rows:
            print_table(list(rows[0]), [[str(value) for value in row.values()] for row in rows])
        say(
            f"Runs scored again: {count:,}. {'Corrected' if write else 'Different'}: {len(rows):,}."
        )
    if differences and not write:
        raise SpiceError("some stored scores differ from their rankings; --write corrects them")
