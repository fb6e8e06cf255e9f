"""The teams, one by one, and joining by code."""

from typing import Annotated

from fastapi import Form, Response

from spice_arena.errors import RefusedError, SpiceError
from spice_arena_server.competition.state import Team
from spice_arena_server.teams import accounts, joining
from spice_arena_server.teams.listing import list_runs, list_teams, matching_runs
from spice_arena_server.teams.students import drop_student, members
from spice_arena_server.teams.tokens import new_seed
from spice_arena_server.web.console.common import PAGE_ROWS, Text, Tick, console_router, refused
from spice_arena_server.web.console.tokens import show_tokens
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import HostPage

router = console_router()


@router.get("/teams")
def teams(page: HostPage) -> Response:
    return _teams(page)


@router.post("/teams")
def add(page: HostPage, name: Text = "", seed: Text = "") -> Response:
    try:
        accounts.add_team(page.service, name, seed)
    except SpiceError as error:
        return _teams(page, typed=name, **refused(error))
    return show_tokens(page, seed)


@router.post("/join-code")
def join_code(page: HostPage, on: Tick = False, renew: Tick = False) -> Response:
    if on:
        joining.open_joining(page.service, renew=renew)
    else:
        joining.close_joining(page.service)
    return page.redirect("/host/teams", notice=f"Joining is {'on' if on else 'off'}.")


@router.post("/approve")
def approve(page: HostPage, team: Annotated[list[int], Form(default_factory=list)]) -> Response:
    # Only the teams that the host saw: more may have joined since the page was drawn.
    approved = joining.approve(page.service, [_find(page, team_id).name for team_id in team])
    notice = f"Approved {', '.join(approved)}." if approved else "No team was waiting for that."
    return page.redirect("/host/teams", notice=notice)


@router.get("/teams/{team_id}")
def team(page: HostPage, team_id: int) -> Response:
    return _team(page, _find(page, team_id))


@router.post("/teams/{team_id}")
def change(
    page: HostPage,
    team_id: int,
    name: Annotated[str | None, Form()] = None,
    extra_minutes: Annotated[int | None, Form()] = None,
    suspended: Annotated[bool | None, Form()] = None,
) -> Response:
    team = _find(page, team_id)
    try:
        accounts.change_team(
            page.service, team.name, new_name=name, extra_minutes=extra_minutes, suspended=suspended
        )
    except SpiceError as error:
        return _team(page, team, **refused(error))
    return page.redirect(f"/host/teams/{team.id}", notice="Saved.")


@router.post("/teams/{team_id}/token")
def rotate(page: HostPage, team_id: int, seed: Text = "") -> Response:
    accounts.rotate_tokens(page.service, [_find(page, team_id).name], seed)
    return show_tokens(page, seed)


@router.post("/teams/{team_id}/remove")
def remove(page: HostPage, team_id: int) -> Response:
    name = _find(page, team_id).name
    accounts.remove_team(page.service, name)
    return page.redirect("/host/teams", notice=f"Removed {name}.")


@router.post("/teams/{team_id}/drop")
def drop(page: HostPage, team_id: int, student: Annotated[int, Form()]) -> Response:
    team = _find(page, team_id)
    dropped = drop_student(page.service, student)
    return page.redirect(f"/host/teams/{team.id}", notice=f"Dropped {dropped.name}.")


def _find(page: Page, team_id: int) -> Team:
    team = page.competition.teams.get(team_id)
    if team is None or team.baseline:
        raise RefusedError("not_found", "there is no such team; it may have been removed")
    return team


def _teams(page: Page, status: int = 200, error: str = "", typed: str = "") -> Response:
    with page.service.reading() as tx:
        teams, waiting = list_teams(tx), {team.id for team in joining.waiting(tx.competition)}
    return page.render(
        "console/teams.html",
        status,
        error=error,
        typed=typed,
        teams=teams,
        waiting=[team for team in teams if team.id in waiting],
        seeds=(new_seed(), new_seed()),
    )


def _team(page: Page, team: Team, status: int = 200, error: str = "") -> Response:
    with page.service.reading() as tx:
        students = [member for member in members(tx) if member.team_id == team.id]
        ids = matching_runs(tx, team.name)
        runs = list_runs(tx, ids[:PAGE_ROWS])
    return page.render(
        "console/team.html",
        status,
        error=error,
        team=team,
        students=students,
        runs=runs,
        more=len(ids) > PAGE_ROWS,
        seed=new_seed(),
    )
