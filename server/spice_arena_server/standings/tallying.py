"""From results to a board: totals, ranks and the gaps between neighbours."""

import math
from dataclasses import dataclass
from datetime import datetime

from spice_arena.messages import Split
from spice_arena_server.competition.state import Team
from spice_arena_server.service import Transaction
from spice_arena_server.standings.board import Board, Gap, Line, Tally
from spice_arena_server.standings.intervals import Margins, margin_of_sum
from spice_arena_server.standings.results import Ledger, Result


@dataclass(frozen=True)
class Scope:
    """Which board: overall or of one problem, up to a freeze, with or without suspended teams."""

    split: Split
    problem_id: str | None
    frozen_at: datetime | None
    with_suspended: bool


class Tallier:
    """Keeps one board up to date within one revision, working only on the teams that changed."""

    def __init__(self, tx: Transaction, scope: Scope, margins: Margins) -> None:
        self._scope = scope
        self._margins = margins
        self._shown = [
            problem
            for problem in tx.competition.released
            if scope.split in problem.test_sets and scope.problem_id in (None, problem.id)
        ]
        self._counted = [p for p in self._shown if scope.problem_id or not p.practice]
        self._shown_ids = {problem.id for problem in self._shown}
        self._counted_ids = {problem.id for problem in self._counted}
        self._tallies: dict[int, tuple[tuple[Result, ...], Tally | None]] = {}
        self._gaps: dict[tuple[Tally, Tally], Gap] = {}
        self._board: Board | None = None

    def board(self, tx: Transaction, ledger: Ledger) -> Board:
        changed = False
        for team_id, results in ledger.by_team[self._scope.split].items():
            seen, before = self._tallies.get(team_id, ((), None))
            if results is not seen:
                tally = self._tally(tx, tx.competition.teams[team_id], results, before)
                self._tallies[team_id] = results, tally
                changed |= tally is not before
        if changed or self._board is None:
            scope, lines = self._scope, self._lines(tx)
            self._board = Board(scope.split, self._shown, self._counted, scope.frozen_at, lines)
        return self._board

    def _tally(
        self, tx: Transaction, team: Team, results: tuple[Result, ...], before: Tally | None
    ) -> Tally | None:
        until = self._scope.frozen_at
        taken = [
            result
            for result in results
            if result.problem_id in self._shown_ids and not (until and result.finished_at >= until)
        ]
        if not taken or (team.suspended and not self._scope.with_suspended):
            return None
        if before and before.runs == len(taken):
            return before
        best: dict[str, Result] = {}
        counted: dict[str, float] = {}
        history: list[tuple[datetime, float]] = []
        for result in taken:
            problem_id = result.problem_id
            if problem_id not in best or result.score > best[problem_id].score:
                best[problem_id] = result
                if problem_id in self._counted_ids:
                    counted[problem_id] = result.score
                    if result.score > 0:
                        history.append((result.finished_at, math.fsum(counted.values())))
        margins = {key: self._margins.of(tx, result) for key, result in best.items()}
        reached_at, total = history[-1] if history else (taken[0].finished_at, 0.0)
        return Tally(
            team=team,
            best=best,
            margins=margins,
            total=total,
            margin=margin_of_sum(margins[key] for key in counted),
            finished=len(counted),
            runs=len(taken),
            reached_at=reached_at,
            history=tuple(history),
        )

    def _lines(self, tx: Transaction) -> list[Line]:
        tallies = [tally for _, tally in self._tallies.values() if tally]
        tallies.sort(key=lambda t: (-t.total, t.reached_at, t.team.name_key, t.team.baseline))
        lines, gaps, above, rank = [], {}, None, 0
        for tally in tallies:
            if tally.team.baseline or tally.team.suspended:
                lines.append(Line(None, tally, None))
                continue
            gap, rank = None, rank + 1
            if above and above.finished:
                pair = above, tally
                gap = gaps[pair] = self._gaps.get(pair) or self.gap(tx, *pair)
            lines.append(Line(rank, tally, gap))
            above = tally
        self._gaps = gaps
        return lines

    def gap(self, tx: Transaction, first: Tally, second: Tally) -> Gap:
        """Compare two totals prefix by prefix. A problem that one team lacks scores 0 for it."""
        margins = []
        for problem in self._counted:
            if pair := sorted(t.best[problem.id] for t in (first, second) if problem.id in t.best):
                margins.append(self._margins.of(tx, *pair))
        return Gap(first.total - second.total, margin_of_sum(margins))
