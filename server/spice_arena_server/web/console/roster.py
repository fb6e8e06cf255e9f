"""Importing a roster: a dry run first, and then the same file for real."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated

from fastapi import File, Response, UploadFile

from spice_arena.errors import FormatError, RefusedError
from spice_arena_server.teams.enrolment import import_roster, plan_import
from spice_arena_server.teams.roster import read_roster
from spice_arena_server.teams.sheets import MAX_BYTES
from spice_arena_server.teams.tokens import new_seed
from spice_arena_server.web.console.common import Text, Tick, console_router
from spice_arena_server.web.console.tokens import show_tokens
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import HostPage

# The dry run's page carries the file, in base 64, so the server keeps nothing between the two.
router = console_router(max_body_size=2 * MAX_BYTES, form_limits={"max_part_size": 2 * MAX_BYTES})


@router.get("/roster")
def form(page: HostPage) -> Response:
    return _form(page)


@router.post("/roster")
def dry_run(
    page: HostPage,
    file: Annotated[UploadFile | None, File()] = None,
    pasted: Text = "",
    carried: Text = "",
    name: Text = "the list",
    solo: Tick = False,
    move: Tick = False,
) -> Response:
    data = _decoded(carried) or pasted.encode()
    if file and file.filename:
        data, name = file.file.read(MAX_BYTES + 1), file.filename[-100:]
    elif not data.strip():
        return _form(page, ["Choose a file, or paste the names."])
    try:
        roster = read_roster(data, name, solo=solo)
    except FormatError as error:
        return _form(page, str(error).split("\n"), pasted)
    with page.service.reading() as tx:
        plan = plan_import(tx, roster, move=move)
    return page.render(
        "console/dry_run.html",
        plan=plan,
        has_teams=any(line.team and line.student for line in roster.lines),
        carried=urlsafe_b64encode(data).decode(),
        name=name,
        solo=solo,
        move=move,
        seed=new_seed(),
    )


@router.post("/roster/import")
def for_real(
    page: HostPage,
    carried: Text = "",
    name: Text = "the list",
    seed: Text = "",
    solo: Tick = False,
    move: Tick = False,
) -> Response:
    roster = read_roster(_decoded(carried), name, solo=solo)
    plan = import_roster(page.service, roster, seed, move=move)
    notice = f"Imported {plan.summary}." if plan.changes else "The roster is imported."
    return show_tokens(page, seed, notice)


def _form(page: Page, faults: list[str] | None = None, pasted: str = "") -> Response:
    status = 422 if faults else 200
    return page.render("console/roster.html", status, faults=faults, pasted=pasted, limit=MAX_BYTES)


def _decoded(carried: str) -> bytes:
    try:
        return urlsafe_b64decode(carried)
    except ValueError:
        raise RefusedError("invalid", "this form is incomplete; choose the file again") from None
