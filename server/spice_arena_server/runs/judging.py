"""Judging a move against the database, by every rule, and recording it if it is new."""

import logging
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import insert

from spice_arena.errors import RefusedError
from spice_arena.messages import Run
from spice_arena.ranking import BLANK, RANKS, as_five
from spice_arena_server.competition.state import Problem
from spice_arena_server.problems.catalogue import ServedSet, served_set, step_json
from spice_arena_server.runs import rules
from spice_arena_server.runs.finishing import finish
from spice_arena_server.runs.moves import Move, run_of
from spice_arena_server.runs.records import RunRecord, ranking_at, rankings_of
from spice_arena_server.runs.views import view
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.packing import pack_ranking
from spice_arena_server.storage.schema import rankings
from spice_arena_server.teams.tokens import authenticate

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Ticket:
    """What judging a move found out. It holds for the run's later moves until the competition's
    revision changes, the deadline passes or the run leaves the open state."""

    run_id: int
    problem: Problem
    served: ServedSet
    revision: int
    deadline: datetime

    def ranks(self, move: Move) -> list[int]:
        """Check what ``move`` holds, and give the five ranks to store."""
        if move.echo is None:
            rules.check_ranking(move.ranking, move.position, self.problem)
            return move.ranking + [BLANK] * (RANKS - len(move.ranking))
        if move.echo != self.served.lines[move.position - 1]:
            message = f"the prefix sent is not the one that was served as number {move.position}"
            raise RefusedError("invalid", f"{message}; send it back unchanged, length first")
        return as_five(move.ranking, self.problem.alphabet_size)


@dataclass(slots=True)
class Reply:
    """The position to answer next, or after the last ranking the ``finished`` run."""

    served: ServedSet
    position: int
    finished: Run | None = None

    def as_json(self) -> bytes:
        """Give the reply as a ``Step``."""
        return step_json(self.finished) if self.finished else self.served.steps[self.position - 1]


@dataclass(frozen=True)
class _Verdict:
    run: RunRecord
    ticket: Ticket
    # The ranks to store, or None if the position has its answer already.
    new: list[int] | None


def settle(service: Service, move: Move, now: datetime) -> tuple[Reply, Ticket]:
    """Give the reply to ``move`` once it is stored, or refuse it and store nothing."""
    if not move.starts_a_run:
        # Refusals and repeats end here, without making other players wait for the write lock.
        with service.reading(now) as tx:
            verdict = _judge(tx, move)
            if verdict.new is None:
                return _reply(tx, verdict.run, verdict.ticket, move), verdict.ticket
    with service.writing(now) as tx:
        verdict = _judge(tx, move)
        run = verdict.run if verdict.new is None else _record(tx, verdict.run, verdict.new)
        reply = _reply(tx, run, verdict.ticket, move)
    if reply.finished and verdict.new is not None:
        # A private score stays out of the log, which may be on the projector.
        score = f", score {run.score:.6f}" if run.split == "public" else ""
        team = tx.competition.teams[run.team_id].name
        log.info(
            "run %d: %r finished %s set of problem %s as %r%s",
            run.id,
            team,
            run.split,
            run.problem_id,
            run.name,
            score,
        )
    return reply, verdict.ticket


def _judge(tx: Transaction, move: Move) -> _Verdict:
    competition = tx.competition
    team = authenticate(competition, move.token)
    run = run_of(tx, team, move)
    rules.check_position(run, move.position)
    problem = competition.problem(run.problem_id)
    served = served_set(tx, problem, run.split)
    # After the reveal a repeat is still answered, but its ticket must admit nothing new.
    deadline = (
        rules.ALWAYS_PAST
        if competition.revealed_at
        else rules.end_of_grace(competition.settings, team)
    )
    ticket = Ticket(run.id, problem, served, competition.revision, deadline)
    ranks = ticket.ranks(move)
    if move.position == run.position:
        rules.check_continue(competition, team, run, tx.now)
        return _Verdict(run, ticket, ranks)
    # A 2016 script can only start at the first prefix, and a private run is never restarted.
    walking_back_in = move.echo is not None and (run.split, run.state) == ("private", "open")
    if not walking_back_in:
        rules.check_repeat(run, move.position, ranking_at(tx, run, move.position), ranks)
    return _Verdict(run, ticket, None)


def _record(tx: Transaction, run: RunRecord, ranks: list[int]) -> RunRecord:
    if run.position == run.total:
        return finish(tx, run, np.vstack((rankings_of(tx, run), ranks), dtype=np.int32))
    row = {"run_id": run.id, "position": run.position, "symbols": pack_ranking(ranks)}
    tx.sql.execute(insert(rankings), row)
    return run


def _reply(tx: Transaction, run: RunRecord, ticket: Ticket, move: Move) -> Reply:
    finished = view(tx, run) if move.position == run.total else None
    return Reply(ticket.served, move.position + 1, finished)
