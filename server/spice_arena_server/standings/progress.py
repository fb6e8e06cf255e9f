"""How play is going: the runs under way, and where one team stands on each problem."""

from dataclasses import dataclass
from datetime import timedelta

from pydantic import BaseModel, Field
from sqlalchemy import select

from spice_arena.errors import RefusedError
from spice_arena.messages import Run
from spice_arena.ranking import BLANK
from spice_arena_server.competition.state import Problem, Team
from spice_arena_server.competition.visibility import Viewer, require_answers
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.runs import rules
from spice_arena_server.runs.records import RunRecord, find_runs, folded_rankings_of, get_run
from spice_arena_server.runs.views import view
from spice_arena_server.service import Transaction
from spice_arena_server.storage.schema import runs

# An open run that nobody has started or resumed for this long counts as abandoned.
RECENT = timedelta(hours=1)


@dataclass(frozen=True)
class OnProblem:
    """What a team may know of its own play on one problem."""

    problem: Problem
    best_public: float | None
    quota_left: int | None
    private: Run | None


class PrefixResult(BaseModel):
    """How a run did on one prefix."""

    position: int
    prefix: list[int]
    ranking: list[int | None] = Field(description="Null for a rank that was empty or void.")
    likeliest: list[int] = Field(description="The ranking that would have scored 1.")
    score: float


def runs_under_way(tx: Transaction, most: int) -> list[RunRecord]:
    """List the open runs that were entered last, in the order in which they began."""
    competition = tx.competition
    if competition.revealed_at:
        return []
    suspended = [team.id for team in competition.teams.values() if team.suspended]
    latest = (
        select(runs.c.id)
        .where(runs.c.state == "open", runs.c.entered_at > tx.now - RECENT)
        .where(runs.c.problem_id.in_([problem.id for problem in competition.released]))
        .where(runs.c.team_id.not_in(suspended))
        .order_by(runs.c.entered_at.desc(), runs.c.id.desc())
    )
    ids = tx.sql.scalars(latest.limit(most)).all()
    return find_runs(tx, runs.c.id.in_(ids)) if ids else []


def team_progress(
    tx: Transaction, team: Team, most: int
) -> tuple[list[OnProblem], list[tuple[Run, str | None]]]:
    """Give a line per released problem, and the team's latest runs with any reason for voiding."""
    released = {problem.id: problem for problem in tx.competition.released}
    records = [run for run in find_runs(tx, team_id=team.id) if run.problem_id in released]
    lines = []
    for problem in released.values():
        own = [run for run in records if run.problem_id == problem.id]
        public = [run.score for run in own if run.split == "public" and run.score is not None]
        attempt = rules.private_attempt(own)
        left = rules.quota_left(tx.competition.settings, own, tx.now)
        private = view(tx, attempt) if attempt else None
        lines.append(OnProblem(problem, max(public, default=None), left, private))
    return lines, [(view(tx, run), run.void_reason) for run in records[: -most - 1 : -1]]


def prefix_results(
    tx: Transaction, team: Team, run_id: int, first: int, count: int
) -> list[PrefixResult]:
    """Give a team the results of one of its runs from position ``first`` on, after the reveal."""
    require_answers(tx.competition, Viewer(team=team))
    run = get_run(tx, run_id, team)
    served = served_set(tx, tx.competition.problem(run.problem_id), run.split)
    if run.state != "finished":
        raise RefusedError("conflict", f"run {run.name!r} is {run.state}, so it has no results")
    table = folded_rankings_of(tx, run.id)
    scores = served.scorer.per_prefix(table)
    rows = range(served.size)[first - 1 : first - 1 + count]
    targets = served.targets.take(rows).by_falling_probability()
    return [
        PrefixResult(
            position=row + 1,
            prefix=served.prefix(row + 1),
            ranking=[None if symbol == BLANK else symbol for symbol in table[row].tolist()],
            likeliest=targets.symbols[targets.offsets[n] : targets.offsets[n + 1]][:5].tolist(),
            score=scores[row],
        )
        for n, row in enumerate(rows)
    ]
