"""`spice-server team import` and `team rotate`, which hand out tokens that must not get lost."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spice_arena.errors import SpiceError
from spice_arena.terminal import JsonFlag, note, print_json, print_table, say
from spice_arena_server.cli.common import DataOption, UrlOption, YesFlag, confirm, opened

if TYPE_CHECKING:
    from spice_arena_server.service import Service
    from spice_arena_server.teams.enrolment import Plan

CsvOption = Annotated[
    Path | None, typer.Option("--csv", metavar="FILE", help="Also save the tokens in a new CSV.")
]
SlipsOption = Annotated[
    Path | None,
    typer.Option("--slips", metavar="FILE.html", help="Also save a new page of slips to print."),
]


def import_roster(
    file: Annotated[Path, typer.Argument(metavar="ROSTER", help="CSV, xlsx or a list of names.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    solo: Annotated[bool, typer.Option("--solo", help="Ignore any column of teams.")] = False,
    move: Annotated[
        bool, typer.Option("--move", help="Move known students to the team that the roster says.")
    ] = False,
    csv: CsvOption = None,
    slips: SlipsOption = None,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Make the teams of a roster that are new, all or none, and print their tokens this once."""
    from spice_arena_server.teams import enrolment
    from spice_arena_server.teams.roster import read_roster
    from spice_arena_server.teams.sheets import MAX_BYTES

    with file.open("rb") as opened_file:
        roster = read_roster(opened_file.read(MAX_BYTES + 1), file.name, solo=solo)
    with opened(data, url) as service:
        if dry_run:
            with service.reading() as tx:
                plan = enrolment.plan_import(tx, roster, move=move)
            _show_plan(plan, json)
        else:
            with _handing_out(service, csv, slips, json) as seed:
                plan = enrolment.import_roster(service, roster, seed, move=move)
    advice = ["--move would move them."] * bool(plan.misplaced)
    outcome = "Dry run, so nothing changed. It would import" if dry_run else "Imported"
    note("\n".join([*plan.notes, *advice, f"{outcome} {plan.summary}."]))


def rotate(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME…")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every team.")] = False,
    csv: CsvOption = None,
    slips: SlipsOption = None,
    yes: YesFlag = False,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Give teams new tokens. The old ones stop working at once, and the teams keep their runs."""
    from spice_arena_server.teams.accounts import rotate_tokens

    if bool(names) == everyone:
        raise SpiceError("name the teams that need a new token, or give --all")
    with opened(data, url, create=False) as service:
        if not names:
            names = [team.name for team in service.current().teams.values() if not team.baseline]
            confirm(f"Stop the tokens of all {len(names):,} teams from working?", yes)
        with _handing_out(service, csv, slips, json) as seed:
            rotate_tokens(service, names, seed)


def _show_plan(plan: "Plan", json: bool) -> None:
    if json:
        print_json(
            [{"name": c.name, "new": c.id is None, "students": c.students} for c in plan.changes]
        )
    elif plan.changes:
        rows = (
            (c.name, "no" if c.id else "yes", "; ".join(student.name for student in c.students))
            for c in plan.changes
        )
        print_table(("team", "new", "students to add"), rows)


@contextmanager
def _handing_out(
    service: "Service", csv: Path | None, slips: Path | None, json: bool
) -> Iterator[str]:
    """Give a seed, and afterwards put out its tokens, on the screen whatever befalls the files."""
    from spice_arena_server.teams.handouts import handouts, slips_html, tokens_csv
    from spice_arena_server.teams.tokens import new_seed

    seed = new_seed()
    with _claimed(csv), _claimed(slips):
        yield seed
        with service.reading() as tx:
            given, settings = handouts(tx, seed), tx.competition.settings
        try:
            if csv and given:
                csv.write_bytes(tokens_csv(given))
            if slips and given:
                slips.write_bytes(slips_html(given, settings.title, settings.address).encode())
                if not settings.address:
                    note("The slips have no address; `settings set address=URL` gives later ones.")
        finally:
            if json:
                print_json([{"name": handout.team, "token": handout.token} for handout in given])
            elif given:
                print_table(("team", "token"), ((each.team, each.token) for each in given))
                say("These tokens are shown this once.")


@contextmanager
def _claimed(path: Path | None) -> Iterator[None]:
    """Make sure of a file before any token is made, and leave no empty one behind."""
    if path is None:
        yield
        return
    try:
        path.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        message = f"{path} exists, and may hold tokens that cannot be had again; name another file"
        raise SpiceError(message) from None
    try:
        yield
    finally:
        if path.stat().st_size == 0:
            path.unlink()
