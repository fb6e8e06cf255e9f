"""The host's console at /host, and the two pages of the classroom that are for everyone."""

from fastapi import APIRouter

from spice_arena_server.web.console import (
    debrief,
    join,
    overview,
    problems,
    results,
    roster,
    runs,
    settings,
    teams,
    tokens,
)

router = APIRouter()
for part in (overview, problems, teams, roster, tokens, settings, runs, results, join, debrief):
    router.include_router(part.router)
