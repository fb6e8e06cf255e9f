"""The end of a competition: the unveiling, the reveal and the marks."""

from fastapi import BackgroundTasks, Response

from spice_arena.errors import RefusedError
from spice_arena_server.runs import revealing
from spice_arena_server.standings import marks
from spice_arena_server.standings.boards import board_for
from spice_arena_server.standings.debrief import shake_up
from spice_arena_server.teams.listing import listed_run
from spice_arena_server.web.console.common import Tick, console_router, download
from spice_arena_server.web.console.progress import progress_of
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import HostPage

router = console_router()


@router.get("/reveal")
def ask(page: HostPage, afterwards: BackgroundTasks) -> Response:
    afterwards.add_task(_prepare_unveiling, page)
    with page.service.reading() as tx:
        unfinished = [listed_run(tx, run) for run in revealing.unfinished_private_runs(tx)]
        return page.render("console/reveal.html", progress=progress_of(tx), unfinished=unfinished)


@router.post("/reveal")
def reveal(page: HostPage, sure: Tick = False) -> Response:
    if not sure:
        raise RefusedError("invalid", "nothing was revealed; tick the box to confirm")
    revealing.reveal(page.service)
    return page.redirect("/debrief", notice="Revealed. Everyone can see the results now.")


@router.get("/unveil")
def unveil(page: HostPage, step: int = 0) -> Response:
    """Show the last ``step`` places. A page holds no name that is still to come."""
    with page.service.reading() as tx:
        placings, progress = shake_up(tx, page.viewer), progress_of(tx)
        counted = board_for(tx, page.viewer, "private").counted
    step = min(max(step, 0), len(placings))
    return page.render(
        "console/unveil.html",
        step=step,
        count=len(placings),
        shown=placings[len(placings) - step :],
        problems=len(counted),
        progress=progress,
    )


@router.get("/marks")
def marks_page(page: HostPage) -> Response:
    with page.service.reading() as tx:
        return page.render("console/marks.html", marks=marks.marks_of(tx))


@router.get("/marks/file")
def marks_file(
    page: HostPage, kind: marks.Format = "csv", by: marks.By = "team", semicolons: bool = False
) -> Response:
    with page.service.reading() as tx:
        found = marks.marks_of(tx)
    name = "marks.xlsx" if kind == "xlsx" else f"marks-by-{by}.{kind}"
    return download(marks.export(found, kind, by, semicolons=semicolons), name)


def _prepare_unveiling(page: Page) -> None:
    """A large season's intervals take seconds the first time, and the room should not wait."""
    with page.service.reading() as tx:
        shake_up(tx, page.viewer)
