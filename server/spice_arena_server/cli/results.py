"""`spice-server results …`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spice_arena.errors import SpiceError
from spice_arena.terminal import JsonFlag, note, print_json, print_table, say
from spice_arena_server.cli.common import DataOption, UrlOption, opened
from spice_arena_server.cli.runs import SplitChoice

if TYPE_CHECKING:
    from spice_arena_server.standings.debrief import Comparison

app = typer.Typer(help="Show, explain and export the results.", no_args_is_help=True)

ByChoice = StrEnum("ByChoice", ["team", "student"])
RunOption = Annotated[int | None, typer.Option(metavar="ID", help="A run on the board.")]


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Ends in .csv, .xlsx or .json.")],
    by: Annotated[ByChoice, typer.Option(help="A row for each of these.")] = ByChoice.team,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="For an Excel that writes 0,5 for a half.")
    ] = False,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Save the marks: private scores, with public ones beside them."""
    from spice_arena_server.standings import marks

    kind = next((kind for kind in marks.FORMATS if file.suffix.lower() == f".{kind}"), None)
    if kind is None:
        raise SpiceError(f"{file} must end in .csv, .xlsx or .json, which says what to write")
    with opened(data, url, create=False) as service, service.reading() as tx:
        found = marks.marks_of(tx)
    rows: marks.By = "team" if by == "team" else "student"
    file.write_bytes(marks.export(found, kind, rows, semicolons=semicolons))
    if json:
        print_json(marks.document(found, rows))
    else:
        say(f"Saved the marks of {len(found.teams):,} teams in {file}")
    if not found.revealed_at:
        note("The results are not revealed yet, so these marks are secret and may still change.")


@app.command()
def show(
    unveil: Annotated[
        bool, typer.Option("--unveil", help="From last place to first, a team for each Enter.")
    ] = False,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Show the private ranks beside the public ones. This reveals nothing to the teams."""
    from spice_arena_server.competition.visibility import HOST
    from spice_arena_server.standings.debrief import shake_up

    with opened(data, url, create=False) as service, service.reading() as tx:
        placings = shake_up(tx, HOST)
    if json:
        print_json(placings)
    elif not placings:
        say("No team has finished a private run.")
    elif unveil:
        for placing in reversed(placings):
            note(f"Place {placing.rank}… (Enter)")
            sys.stdin.readline()
            say(f"{placing.rank}. {placing.team}, with {placing.total:.4f}")
    else:
        rows = (
            (p.rank, p.team, f"{p.total:.4f}", f"{p.margin:.4f}", p.public_rank, f"{p.climb:+}")
            for p in placings
        )
        print_table(("rank", "team", "private", "±", "public rank", "climb"), rows)


@app.command()
def compare(
    problem: str,
    split: SplitChoice = SplitChoice.private,
    first: RunOption = None,
    second: RunOption = None,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Compare two runs, by default the best two: by prefix length, and where they differ most."""
    from spice_arena_server.competition.visibility import HOST
    from spice_arena_server.standings import debrief

    with opened(data, url, create=False) as service, service.reading() as tx:
        found = debrief.compare(
            tx, HOST, problem, "public" if split == "public" else "private", first, second
        )
    if found is None:
        raise SpiceError(f"nobody has finished the {split} set of problem {problem}")
    if json:
        print_json(found)
    else:
        _print_comparison(found)


def _print_comparison(found: "Comparison") -> None:
    def words(symbols: list[int]) -> str:
        return " ".join(map(str, symbols))

    def lengths(shortest: int, longest: int) -> str:
        return f"{shortest} to {longest}" if shortest < longest else str(shortest)

    names = found.first.team, found.second.team
    say(f"{names[0]} minus {names[1]}: {found.gap.size:+.4f} ± {found.gap.margin:.4f}\n")
    groups = (
        (lengths(g.shortest, g.longest), g.prefixes, f"{g.first:.4f}", f"{g.second:.4f}")
        for g in found.by_length
    )
    print_table(("length", "prefixes", *names), groups)
    say()
    rows = (
        (
            each.position,
            words(each.prefix[-8:]),
            words([symbol for symbol, _ in each.target]),
            *(f"{words(r)} ({s:.2f})" for r, s in zip(each.rankings, each.scores, strict=True)),
        )
        for side in found.differences
        for each in side
    )
    print_table(("prefix", "ends in", "likeliest", *names), rows)
