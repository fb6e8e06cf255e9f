"""The JSON API for teams. The step itself is in ``steps``."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from spice_arena.messages import ProblemDetail, ProblemInfo, Run, RunRequest, Split, TeamInfo
from spice_arena_server.problems.catalogue import describe, shown_labels
from spice_arena_server.runs.starting import start_run
from spice_arena_server.runs.views import own_run, runs_of
from spice_arena_server.standings.boards import board_for
from spice_arena_server.standings.leaderboard import FullLeaderboard, leaderboard_json
from spice_arena_server.standings.progress import PrefixResult, prefix_results
from spice_arena_server.teams.tokens import authenticate, viewer_of
from spice_arena_server.web.context import TheService, Token

router = APIRouter(prefix="/api/v1")


@router.get("/team")
def own_team(service: TheService, token: Token) -> TeamInfo:
    """The team that holds the token."""
    team = authenticate(service.current(), token)
    return TeamInfo(name=team.name, approved=team.approved)


@router.get("/problems")
def list_problems(service: TheService, token: Token) -> list[ProblemInfo]:
    """The released problems. Needs no token."""
    competition = service.current()
    viewer_of(competition, token)
    return [describe(problem) for problem in competition.released]


@router.get("/problems/{problem_id}")
def one_problem(service: TheService, token: Token, problem_id: str) -> ProblemDetail:
    """One problem, with the labels of its symbols. Needs no token."""
    with service.reading() as tx:
        viewer_of(tx.competition, token)
        problem = tx.competition.problem(problem_id)
        return ProblemDetail(**dict(describe(problem)), labels=shown_labels(tx, problem))


@router.post("/runs")
def start(service: TheService, token: Token, request: RunRequest) -> Run:
    """Start a run and get its first prefix. An open private run comes back, under the new name."""
    return start_run(service, token, request)


@router.get("/runs")
def list_runs(service: TheService, token: Token, problem: str | None = None) -> list[Run]:
    """The team's runs, oldest first."""
    with service.reading() as tx:
        return runs_of(tx, authenticate(tx.competition, token), problem)


@router.get("/runs/{run_id}")
def one_run(service: TheService, token: Token, run_id: int) -> Run:
    """One of the team's runs, with the prefix that it is waiting for."""
    return own_run(service, token, run_id)


@router.get("/runs/{run_id}/prefixes")
def run_results(
    service: TheService,
    token: Token,
    run_id: int,
    first: Annotated[int, Query(ge=1, description="The first position wanted.")] = 1,
    count: Annotated[int, Query(ge=1, le=5000)] = 5000,
) -> list[PrefixResult]:
    """How one of the team's finished runs did on each prefix. Opens with the reveal."""
    with service.reading() as tx:
        return prefix_results(tx, authenticate(tx.competition, token), run_id, first, count)


@router.get("/leaderboard", response_model=FullLeaderboard)
def leaderboard(
    service: TheService, token: Token, split: Split = "public", problem: str | None = None
) -> Response:
    """The standings, overall or on one problem. Needs no token unless the host asks for one."""
    with service.reading() as tx:
        board = board_for(tx, viewer_of(tx.competition, token), split, problem)
    return Response(leaderboard_json(board), media_type="application/json")
