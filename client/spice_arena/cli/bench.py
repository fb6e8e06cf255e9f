"""``spice bench``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from spice_arena.cli.options import Params
from spice_arena.terminal import JsonFlag, print_json, print_table


def bench(
    archive: Annotated[
        Path, typer.Argument(metavar="ARCHIVE", help="A folder, zip or tar in the 2016 layout.")
    ],
    models: Annotated[
        list[str],
        typer.Option(
            "--model",
            "-m",
            metavar="SPEC",
            help='A model, as for play. May be repeated, and have parameters: "hybrid[order=3]".',
        ),
    ],
    params: Params = None,
    problems: Annotated[
        str | None, typer.Option(metavar="ID,ID", help="Only these problems. Default: all.")
    ] = None,
    split: Annotated[Literal["public", "private"], typer.Option(help="The test set.")] = "public",
    seeds: Annotated[
        str | None, typer.Option(metavar="N", help="Average N seeds from 0, or a list: 7,8,9.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", min=1, metavar="N", help="Jobs at once. Default: one a core, up to 8."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write CSV, LaTeX, Markdown and a plot there."),
    ] = None,
    resume: Annotated[
        bool,
        typer.Option(
            "--resume", help="Reuse saved results of your own models. Built-in ones always are."
        ),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train and score models over an archive, offline."""
    from spice_arena.bench import files, plan, results, run, tables

    entries = plan.read_entries(models, params or [])
    chosen_seeds = plan.read_seeds(seeds, entries)
    chosen_problems = plan.read_problems(archive, problems, split)
    if out:
        # A folder that cannot be made should fail now, and not after hours of training.
        out.mkdir(parents=True, exist_ok=True)
    measured, failure = run.run_all(entries, chosen_problems, chosen_seeds, jobs, resume)
    if found := results.summarise(measured, split):
        if as_json:
            print_json(found)
        else:
            print_table(*tables.terminal_table(found))
        if out:
            files.write_files(found, out)
    if failure:
        raise failure
