"""The process of one job. It reads its order as a line of JSON, and answers in lines of JSON."""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import psutil

from spice_arena.errors import SpiceError
from spice_arena_server.problems.importing import import_archive
from spice_arena_server.problems.making import add_problem, parse_options
from spice_arena_server.problems.progress import Progress
from spice_arena_server.recipes.creating import create_competition
from spice_arena_server.recipes.recipe import find_recipe, read_recipe
from spice_arena_server.runs.baselines import play_baseline
from spice_arena_server.service import Service
from spice_arena_server.storage.database import Database

# Whether all went well, and what to tell the host.
Outcome = tuple[bool, list[str]]


def _import(service: Service, progress: Progress, paths: list[str]) -> Outcome:
    ok, said = True, list[str]()
    for path in paths:
        try:
            report = import_archive(service, Path(path), progress)
        except SpiceError as error:
            ok, said = False, [*said, str(error)]
        else:
            ok &= report.ok
            said += [report.summary, *(note for each in report.problems for note in each.notes)]
    return ok, said


def _generate(service: Service, progress: Progress, kind: str, id: str) -> Outcome:
    draft, _ = add_problem(service, parse_options(kind, {"id": id}), progress)
    return True, [f"Problem {draft.id} is ready.", *draft.notes]


def _lab(service: Service, progress: Progress) -> Outcome:
    recipe = read_recipe(find_recipe("lab"))
    # What the host has set already stays.
    chosen = service.current().settings.model_dump(exclude_defaults=True)
    drafts = create_competition(
        service, replace(recipe, settings=recipe.settings | chosen), progress
    )
    return True, [f"Problems {', '.join(draft.id for draft in drafts)} are ready."]


def _baseline(service: Service, progress: Progress, player: str) -> Outcome:
    total = sum(bool(problem.train) for problem in service.current().problems.values())
    steps = count()

    def advance(_: str = "") -> None:
        progress("Training and playing", next(steps), total)

    advance()
    if played := play_baseline(service, player, on_problem=advance):
        return True, [f"The baseline {player} is on the board for {', '.join(played)}."]
    return True, [f"No problem was new to the baseline {player}."]


TASKS: dict[str, Callable[..., Outcome]] = {
    "import": _import,
    "generate": _generate,
    "lab": _lab,
    "baseline": _baseline,
}


def main() -> None:
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with, args=(order["server"],), daemon=True).start()
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or _nicer())
    # Whatever a library prints must not mix with the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def answer(**message: object) -> None:
        print(json.dumps(message), file=answers, flush=True)

    service = Service(Database(order["url"]), actor="console")
    try:
        task = TASKS[order["task"]]
        ok, report = task(service, lambda *state: answer(progress=state), **order["arguments"])
    except SpiceError as error:
        ok, report = False, [str(error)]
    answer(outcome={"state": "done" if ok else "failed", "report": report})


def _nicer() -> int:
    return min(int(psutil.Process().nice()) + 5, 19)


def _end_with(server: int) -> None:
    """A server that is killed cannot stop its jobs."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(server).wait()
    os._exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
