"""Runs, and voiding one."""

from typing import Literal

from fastapi import Response

from spice_arena.errors import SpiceError
from spice_arena.messages import RunState, Split
from spice_arena_server.runs.records import get_run
from spice_arena_server.runs.voiding import MAX_REASON, void_run, void_warning
from spice_arena_server.teams.listing import list_runs, list_teams, listed_run, matching_runs
from spice_arena_server.web.console.common import Text, console_router, paged, refused
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import HostPage

router = console_router()


@router.get("/runs")
def runs(
    page: HostPage,
    team: str = "",
    problem: str = "",
    split: Split | Literal[""] = "",
    state: RunState | Literal[""] = "",
    number: int = 1,
) -> Response:
    chosen = {"team": team, "problem": problem, "split": split, "state": state}
    with page.service.reading() as tx:
        found, teams = paged(matching_runs(tx, **chosen), number), list_teams(tx)
        found["rows"] = list_runs(tx, found["rows"])
    return page.render("console/runs.html", runs=found, teams=teams, chosen=chosen)


@router.get("/runs/{run_id}/void")
def ask(page: HostPage, run_id: int) -> Response:
    return _ask(page, run_id)


@router.post("/runs/{run_id}/void")
def void(page: HostPage, run_id: int, reason: Text = "") -> Response:
    try:
        void_run(page.service, run_id, reason)
    except SpiceError as error:
        return _ask(page, run_id, **refused(error))
    return page.redirect("/host/runs", notice=f"Run {run_id} is void.")


def _ask(page: Page, run_id: int, status: int = 200, error: str = "") -> Response:
    with page.service.reading() as tx:
        run = get_run(tx, run_id)
        values = {"run": listed_run(tx, run), "warning": void_warning(run), "longest": MAX_REASON}
    return page.render("console/void.html", status, error=error, **values)
