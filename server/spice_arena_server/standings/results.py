"""Finished runs, kept in memory and brought up to date by reading only the new ones."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, select

from spice_arena.messages import Split
from spice_arena_server.service import Transaction
from spice_arena_server.storage.schema import runs


class Result(NamedTuple):
    """A finished run. A restore can reuse ids, so caches take the whole tuple for their key."""

    finished_at: datetime
    run_id: int
    team_id: int
    problem_id: str
    split: Split
    name: str
    score: float


_FINISHED = select(
    *runs.c["finished_at", "id", "team_id", "problem_id", "split", "name", "score"]
).filter_by(state="finished")
_LATEST = _FINISHED.order_by(runs.c.finished_at.desc(), runs.c.id.desc()).limit(bindparam("count"))
# A run's time is read before its turn to write, so runs can commit a little out of order.
_OVERLAP = 8


class Ledger:
    """Each team's results, oldest first. A team's tuple is replaced only when it changes."""

    def __init__(self) -> None:
        self.revision = -1
        self.count = -1
        self.by_team: dict[Split, dict[int, tuple[Result, ...]]] = {}
        self._ids: set[int] = set()

    def catch_up(self, tx: Transaction) -> None:
        if tx.competition.revision == self.revision:
            missing = tx.results - self.count
            if missing <= 0:
                return
            latest = tx.sql.execute(_LATEST, {"count": missing + _OVERLAP})
            new = [Result(*row) for row in latest if row.id not in self._ids]
            if len(new) == missing:
                self._add(new, tx)
                return
        everything = [Result(*row) for row in tx.sql.execute(_FINISHED)]
        self.by_team, self._ids = {"public": {}, "private": {}}, set()
        self._add(everything, tx)

    def _add(self, results: Iterable[Result], tx: Transaction) -> None:
        grouped: dict[tuple[Split, int], list[Result]] = {}
        for result in results:
            grouped.setdefault((result.split, result.team_id), []).append(result)
            self._ids.add(result.run_id)
        for (split, team_id), new in grouped.items():
            teams = self.by_team[split]
            teams[team_id] = tuple(sorted((*teams.get(team_id, ()), *new)))
        self.revision, self.count = tx.competition.revision, tx.results
