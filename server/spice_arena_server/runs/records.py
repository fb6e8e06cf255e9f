"""Runs and their rankings, as stored."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Executable, bindparam, func, select

from spice_arena.errors import RefusedError
from spice_arena.messages import RunState, Split
from spice_arena_server.competition.state import Team
from spice_arena_server.service import Transaction
from spice_arena_server.storage.packing import unfold, unpack_rankings
from spice_arena_server.storage.schema import folded_rankings, rankings, runs


@dataclass(frozen=True)
class RunRecord:
    """A run with its secrets. ``views`` turns it into what a team may see."""

    id: int
    team_id: int
    problem_id: str
    split: Split
    name: str
    state: RunState
    started_at: datetime
    entered_at: datetime
    finished_at: datetime | None
    score: float | None
    void_reason: str | None
    answered: int
    total: int

    @property
    def position(self) -> int:
        """The position to answer next."""
        return self.answered + 1


_LAST_ANSWERED = select(func.max(rankings.c.position)).where(rankings.c.run_id == runs.c.id)
_RUNS = select(runs, _LAST_ANSWERED.scalar_subquery()).order_by(runs.c.id)
_RUN_BY_ID = _RUNS.where(runs.c.id == bindparam("id"))
_RUNS_BY_NAME = _RUNS.where(
    *(runs.c[key] == bindparam(key) for key in ("team_id", "problem_id", "name"))
)
_ONE_RANKING = select(rankings.c.symbols).filter_by(
    run_id=bindparam("run"), position=bindparam("at")
)
_FOLDED = select(folded_rankings.c.packed).filter_by(run_id=bindparam("run"))


def find_runs(
    tx: Transaction, *conditions: ColumnElement[bool], **equal: object
) -> list[RunRecord]:
    """List runs, oldest first, by conditions on the table or by the values of its columns."""
    query = _RUNS.where(*conditions, *(runs.c[name] == value for name, value in equal.items()))
    return _records(tx, query, {})


def runs_named(tx: Transaction, team: Team, problem_id: str, name: str) -> list[RunRecord]:
    """List a team's runs of one name on one problem, on either split."""
    return _records(tx, _RUNS_BY_NAME, {"team_id": team.id, "problem_id": problem_id, "name": name})


def get_run(tx: Transaction, run_id: int, team: Team | None = None) -> RunRecord:
    """Find a run. To ``team``, another team's run does not exist."""
    found = _records(tx, _RUN_BY_ID, {"id": run_id}) if 0 < run_id < 2**31 else []
    if found and (team is None or found[0].team_id == team.id):
        return found[0]
    owner = "there is" if team is None else "your team has"
    raise RefusedError("not_found", f"{owner} no run with the id {str(run_id)[:20]}")


def rankings_of(tx: Transaction, run: RunRecord) -> NDArray[np.int32]:
    """Read every stored ranking of a run, a row per position."""
    if run.finished_at:
        return folded_rankings_of(tx, run.id)
    query = select(rankings.c.symbols).filter_by(run_id=run.id).order_by(rankings.c.position)
    return unpack_rankings(tx.sql.scalars(query).all())


def folded_rankings_of(tx: Transaction, run_id: int) -> NDArray[np.int32]:
    """Read the rankings of a finished run, a row per position."""
    return unfold(tx.sql.execute(_FOLDED, {"run": run_id}).scalar_one())


def ranking_at(tx: Transaction, run: RunRecord, position: int) -> list[int]:
    """Read the five ranks that stand for an answered position."""
    if run.finished_at:
        row = folded_rankings_of(tx, run.id)[position - 1]
    else:
        row = unpack_rankings(tx.sql.scalars(_ONE_RANKING, {"run": run.id, "at": position}))[0]
    five: list[int] = row.tolist()
    return five


def _records(tx: Transaction, query: Executable, values: dict[str, object]) -> list[RunRecord]:
    records = []
    for row in tx.sql.execute(query, values).all():
        *columns, last_answered = row
        total = tx.competition.problems[row.problem_id].test_sets[row.split].size
        columns += [total if row.finished_at else last_answered or 0, total]
        records.append(RunRecord(*columns))
    return records
