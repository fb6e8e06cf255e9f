"""The host's lists of teams and of their runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, func, select

from spice_arena.archive import natural_order
from spice_arena.messages import RunState, Split
from spice_arena_server.competition.visibility import scores_open
from spice_arena_server.runs.records import RunRecord, find_runs
from spice_arena_server.service import Transaction
from spice_arena_server.storage.schema import runs
from spice_arena_server.teams.students import Student, students_by_team


@dataclass(frozen=True)
class ListedTeam:
    id: int
    name: str
    students: list[Student]
    approved: bool
    suspended: bool
    extra_minutes: int
    runs: int
    private_finished: int

    @property
    def remarks(self) -> list[str]:
        said = {
            "suspended": self.suspended,
            "waiting for approval": not (self.approved or self.suspended),
            f"{self.extra_minutes:,} extra minutes": self.extra_minutes,
        }
        return [remark for remark, holds in said.items() if holds]


@dataclass(frozen=True)
class ListedRun:
    id: int
    team: str
    baseline: bool
    problem: str
    split: Split
    name: str
    state: RunState
    answered: int
    total: int
    # None while it is secret: the host's screen is often the projector.
    score: float | None
    started_at: datetime
    finished_at: datetime | None
    void_reason: str | None


def list_teams(tx: Transaction) -> list[ListedTeam]:
    """List the teams by name, without the baselines."""
    private = (runs.c.split == "private") & (runs.c.state == "finished")
    counting = select(runs.c.team_id, func.count(), func.count().filter(private))
    counts = {row[0]: row[1:] for row in tx.sql.execute(counting.group_by(runs.c.team_id))}
    students = students_by_team(tx)
    return [
        ListedTeam(
            team.id,
            team.name,
            students[team.id],
            team.approved,
            team.suspended,
            team.extra_minutes,
            *counts.get(team.id, (0, 0)),
        )
        for team in sorted(tx.competition.teams.values(), key=lambda t: natural_order(t.name_key))
        if not team.baseline
    ]


def matching_runs(
    tx: Transaction, team: str = "", problem: str = "", split: str = "", state: str = ""
) -> list[int]:
    """List the ids of runs, the latest first. A filter that is empty lets every run through."""
    equal = {
        "team_id": team and tx.competition.team_named(team).id,
        "problem_id": problem and tx.competition.problem(problem, for_host=True).id,
        "split": split,
        "state": state,
    }
    query = select(runs.c.id).filter_by(**{column: v for column, v in equal.items() if v})
    return list(tx.sql.scalars(query.order_by(runs.c.id.desc())))


def list_runs(tx: Transaction, ids: Sequence[int]) -> list[ListedRun]:
    """List the runs of these ids, the latest first."""
    # A database takes only so many parameters, so the ids are written into the query.
    chosen = runs.c.id.in_(bindparam("ids", ids, literal_execute=True))
    return [listed_run(tx, run) for run in reversed(find_runs(tx, chosen))]


def listed_run(tx: Transaction, run: RunRecord) -> ListedRun:
    team = tx.competition.teams[run.team_id]
    return ListedRun(
        id=run.id,
        team=team.name,
        baseline=team.baseline,
        problem=run.problem_id,
        split=run.split,
        name=run.name,
        state=run.state,
        answered=run.answered,
        total=run.total,
        score=run.score if scores_open(tx.competition, run.split) else None,
        started_at=run.started_at,
        finished_at=run.finished_at,
        void_reason=run.void_reason,
    )
