"""`spice-server problem …`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spice_arena.errors import SpiceError
from spice_arena.terminal import JsonFlag, note, print_json, print_table, say
from spice_arena_server.cli import problem_options as option
from spice_arena_server.cli.bars import bars
from spice_arena_server.cli.common import DataOption, UrlOption, opened

if TYPE_CHECKING:
    from spice_arena_server.problems.listing import ListedProblem

app = typer.Typer(help="Import, generate, build and export problems.", no_args_is_help=True)

ProblemId = Annotated[str, typer.Argument(metavar="ID")]


@app.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="A folder, zip or tar.")],
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Take problems in the 2016 layout. A faulty one is refused, and the others are still taken."""
    from spice_arena_server.problems.importing import import_archive

    with opened(data, url) as service, bars() as progress:
        report = import_archive(service, path, progress)
        stored = service.current().problems.values()
    if json:
        print_json(report.problems)
    else:
        for problem in report.problems:
            if problem.outcome != "refused":
                for remark in problem.notes:
                    say(f"Note: {remark}")
        say(report.summary)
        if ids := [each.id for each in stored if each.practice and "private" not in each.test_sets]:
            say(
                f"With no private set, these are for practice and left out of totals: "
                f"{', '.join(ids)}. `problem set ID --counted` counts one."
            )
    if not report.ok:
        raise SpiceError(report.failure)


@app.command("list")
def list_(json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """List the problems."""
    from spice_arena_server.problems.listing import list_problems

    with opened(data, url) as service:
        problems = list_problems(service)
    if json:
        print_json(problems)
    elif problems:
        print_problems(problems)
    else:
        say("There are no problems yet. Import, generate or build one.")


@app.command()
def generate(
    context: typer.Context,
    kind: Annotated[
        str, typer.Argument(help="rotating-hmm, pautomac, alergia, reactive or protein-family.")
    ],
    id: option.Id,
    title: option.Title = None,
    description: option.Description = None,
    seed: option.Seed = None,
    train: option.Train = None,
    test: option.Test = None,
    alphabet: option.Alphabet = None,
    replace: option.Replace = False,
    length: option.Length = None,
    states: option.States = None,
    concentration: option.Concentration = None,
    rotation: option.Rotation = None,
    machine: option.Machine = None,
    symbol_sparsity: option.SymbolSparsity = None,
    transition_sparsity: option.TransitionSparsity = None,
    inputs: option.Inputs = None,
    indels: option.Indels = None,
    alpha: option.Alpha = None,
    source: option.Source = None,
    format: option.Format = None,
    symbols: option.Symbols = None,
    sequences: option.Sequences = None,
    lowercase: option.Lowercase = None,
    tags: option.Tags = None,
    case_column: option.Column = None,
    event_column: option.Column = None,
    time_column: option.Column = None,
    dates: option.Dates = None,
    hide_labels: option.HideLabels = None,
    shuffle: option.Shuffle = None,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Sample a problem from a model. The target is the true distribution of the next symbol."""
    _add(**context.params)


@app.command()
def build(
    context: typer.Context,
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="Text, FASTA, CoNLL-U, a CSV event log, or a sequence file."
        ),
    ],
    id: option.Id,
    title: option.Title = None,
    description: option.Description = None,
    seed: option.Seed = None,
    train: option.Train = None,
    test: option.Test = None,
    alphabet: option.Alphabet = None,
    drop_duplicates: option.DropDuplicates = None,
    replace: option.Replace = False,
    format: option.Format = None,
    symbols: option.Symbols = None,
    sequences: option.Sequences = None,
    lowercase: option.Lowercase = None,
    tags: option.Tags = None,
    case_column: option.Column = None,
    event_column: option.Column = None,
    time_column: option.Column = None,
    dates: option.Dates = None,
    hide_labels: option.HideLabels = None,
    shuffle: option.Shuffle = None,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Make a problem from your own sequences. The target is the symbol that really came next."""
    _add("build", **context.params)


@app.command()
def export(
    problem_id: ProblemId,
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    replace: Annotated[bool, typer.Option("--replace", help="Write over other files.")] = False,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Write a problem in the 2016 layout, targets and all."""
    from spice_arena_server.problems.exporting import export_problem

    with opened(data, url, create=False) as service, bars() as progress:
        paths = export_problem(service, problem_id, folder, progress, replace=replace)
    if json:
        print_json(paths)
    else:
        say("\n".join(map(str, paths)))
        note("These files hold the targets: of them, give teams the training file only.")


@app.command("set")
def set_(
    problem_id: ProblemId,
    released: Annotated[
        bool | None, typer.Option("--released/--unreleased", help="Whether teams see it.")
    ] = None,
    practice: Annotated[
        bool | None, typer.Option("--practice/--counted", help="Whether totals leave it out.")
    ] = None,
    hidden: Annotated[
        bool | None, typer.Option("--hide-labels/--show-labels", help="The symbols' labels.")
    ] = None,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Change how a problem is offered."""
    from spice_arena_server.competition.acts import change_problem
    from spice_arena_server.problems.listing import list_problems

    with opened(data, url, create=False) as service:
        change_problem(
            service, problem_id, released=released, practice=practice, labels_hidden=hidden
        )
        print_problems(problem for problem in list_problems(service) if problem.id == problem_id)


def print_problems(problems: Iterable["ListedProblem"]) -> None:
    columns = ["Problem", "Kind", "Alphabet", "Train", "Public", "Private", "Status", "Title"]
    print_table(columns, map(_row, problems))


def _row(problem: "ListedProblem") -> list[object]:
    status = ["practice" if problem.practice else "counted"]
    status += ["unreleased"] * (not problem.released) + ["labels hidden"] * problem.labels_hidden
    sizes = [
        problem.train_size,
        problem.test_sizes.get("public"),
        problem.test_sizes.get("private"),
    ]
    return [
        problem.id,
        problem.kind,
        problem.alphabet_size,
        *sizes,
        ", ".join(status),
        problem.title,
    ]


def _add(
    kind: str, *, replace: bool, json: bool, data: str | None, url: str | None, **values: Any
) -> None:
    from spice_arena_server.problems.listing import list_problems
    from spice_arena_server.problems.making import add_problem, parse_options

    options = parse_options(kind, values)
    with opened(Path(data) if data else None, url) as service, bars() as progress:
        draft, saved = add_problem(service, options, progress, replace=replace)
        [listed] = (problem for problem in list_problems(service) if problem.id == saved.id)
    if json:
        print_json(listed.model_dump() | {"outcome": saved.outcome, "notes": draft.notes})
        return
    print_problems([listed])
    for remark in draft.notes:
        say(f"Note: {remark}")
    say(f"Problem {saved.id}: {saved.outcome}.")
