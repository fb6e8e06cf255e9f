"""Runs as their own team sees them."""

from spice_arena.messages import Run
from spice_arena_server.competition.state import Team
from spice_arena_server.competition.visibility import own_score_open
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.runs.records import RunRecord, find_runs, get_run
from spice_arena_server.service import Service, Transaction
from spice_arena_server.teams.tokens import authenticate


def view(tx: Transaction, run: RunRecord) -> Run:
    problem = tx.competition.problems[run.problem_id]
    playable = run.state == "open" and problem.released
    return Run(
        id=run.id,
        problem=run.problem_id,
        split=run.split,
        name=run.name,
        state=run.state,
        position=run.position,
        total=run.total,
        prefix=served_set(tx, problem, run.split).prefix(run.position) if playable else None,
        finished=run.state == "finished",
        score=run.score if own_score_open(tx.competition, problem, run.split) else None,
        started_at=run.started_at,
        finished_at=run.finished_at,
    )


def own_run(service: Service, token: str, run_id: int) -> Run:
    """Give one run of the team that holds ``token``."""
    with service.reading() as tx:
        return view(tx, get_run(tx, run_id, authenticate(tx.competition, token)))


def runs_of(tx: Transaction, team: Team, problem_id: str | None = None) -> list[Run]:
    """List a team's runs, oldest first."""
    only = {} if problem_id is None else {"problem_id": tx.competition.problem(problem_id).id}
    return [view(tx, run) for run in find_runs(tx, team_id=team.id, **only)]
