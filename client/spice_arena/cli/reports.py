"""The commands that fetch something from the server and show it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import spice_arena
from spice_arena.cli.options import Problems, Server, Token, chosen_problems
from spice_arena.terminal import JsonFlag, print_json, print_table, say

if TYPE_CHECKING:
    from spice_arena.messages import Run


def problems(server: Server = None, token: Token = None, as_json: JsonFlag = False) -> None:
    """List the problems."""
    found = [problem.info for problem in spice_arena.Arena(server, token).problems()]
    if as_json:
        print_json(found)
        return
    rows = []
    for info in found:
        tests = info.test_sizes
        sizes = (info.alphabet_size, info.train_size, tests.get("public"), tests.get("private"))
        counts = ("-" if size is None else f"{size:,}" for size in sizes)
        rows.append((info.id, *counts, info.title + " (practice)" * info.practice))
    print_table(("problem", "symbols", "training", "public", "private", "title"), rows)


def download(
    problems: Problems,
    to: Annotated[Path, typer.Option(metavar="DIR", help="Where to save them.")] = Path(),
    server: Server = None,
    token: Token = None,
    as_json: JsonFlag = False,
) -> None:
    """Save training files, and the first prefix of each test set."""
    found = chosen_problems(spice_arena.Arena(server, token), problems)
    paths = [str(path) for problem in found for path in problem.download(to)]
    if as_json:
        print_json(paths)
    else:
        say("\n".join(paths))


def runs(
    problem: Annotated[str | None, typer.Argument(help="Only this problem's.")] = None,
    server: Server = None,
    token: Token = None,
    as_json: JsonFlag = False,
) -> None:
    """List your team's runs."""
    print_runs(spice_arena.Arena(server, token).runs(problem), as_json)


def board(
    split: Annotated[Literal["public", "private"], typer.Option(help="Which scores.")] = "public",
    server: Server = None,
    token: Token = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the leaderboard."""
    from spice_arena.archive import natural_order

    found = spice_arena.Arena(server, token).leaderboard(split)
    if as_json:
        print_json(found)
        return
    scored = {problem for standing in found.standings for problem in standing.scores}
    shown = [*found.problems, *sorted(scored.difference(found.problems), key=natural_order)]
    headings = [problem if problem in found.problems else f"({problem})" for problem in shown]
    rows = [
        (
            line.rank,
            line.team + " (baseline)" * line.baseline,
            f"{line.total:.4f}",
            line.finished,
            *(f"{line.scores[p]:.3f}" if p in line.scores else "-" for p in shown),
        )
        for line in found.standings
    ]
    print_table(("rank", "team", "total", "finished", *headings), rows)
    say(f"\nProblems in the total: {len(found.problems)}.")
    if len(shown) > len(found.problems):
        say("A problem in brackets is for practice, and does not count.")


def print_runs(runs: "Iterable[Run]", as_json: bool) -> None:
    """Show runs, as a table or as JSON."""
    if as_json:
        print_json(list(runs))
        return
    rows = [
        (
            run.id,
            run.problem,
            run.split,
            run.name,
            f"open at {run.position:,} of {run.total:,}" if run.state == "open" else run.state,
            "secret" * (run.state == "finished") if run.score is None else f"{run.score:.10f}",
        )
        for run in runs
    ]
    print_table(("run", "problem", "split", "name", "state", "score"), rows)
