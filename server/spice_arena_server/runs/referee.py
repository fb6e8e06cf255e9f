"""The one function that takes a step, whichever transport the ranking came by."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from functools import partial

from spice_arena.errors import RefusedError
from spice_arena_server.runs.judging import Reply, Ticket, settle
from spice_arena_server.runs.moves import Move, Submission
from spice_arena_server.runs.turns import Turns
from spice_arena_server.service import Service
from spice_arena_server.storage.appending import Entry
from spice_arena_server.storage.packing import pack_ranking
from spice_arena_server.storage.writer import Writer

MAX_TICKETS = 20_000

Done = Callable[[Reply | Exception], None]


class Referee:
    """Takes the steps of one server process.

    A run's first move is judged in full, which yields a ticket. A later move that fits the ticket
    costs one guarded insert. If it does not fit, or the guard stops it, it is judged in full too,
    so every refusal, repeat and finish comes from ``settle``.
    """

    def __init__(self, service: Service) -> None:
        self.turns = Turns(service)
        self._service = service
        self._writer = Writer(service.database)
        self._tickets: dict[tuple[str, int | Submission], Ticket] = {}
        self._judging: set[asyncio.Task[None]] = set()

    def step(self, move: Move, done: Done) -> None:
        """Store a ranking durably, and only then call ``done`` with the reply, or a refusal."""
        now = self._service.clock()
        ticket = self._tickets.get((move.token, move.run))
        if ticket is None or (entry := _entry(ticket, move, now)) is None:
            self._judge_soon(move, now, done)
            return

        def written(stored: bool | Exception) -> None:
            if stored is False:
                self._judge_soon(move, now, done)
            else:
                done(Reply(ticket.served, move.position + 1) if stored is True else stored)

        self._writer.append(entry, written)

    def reply_to(self, move: Move) -> asyncio.Future[Reply]:
        """Take a step for a caller that would rather await it."""
        reply = asyncio.get_running_loop().create_future()
        self.step(move, partial(_resolve, reply))
        return reply

    def close(self) -> None:
        self._writer.close()

    def _judge_soon(self, move: Move, now: datetime, done: Done) -> None:
        task = asyncio.create_task(self._judge(move, now, done))
        self._judging.add(task)
        task.add_done_callback(self._judging.discard)

    async def _judge(self, move: Move, now: datetime, done: Done) -> None:
        try:
            async with self.turns.of(move.token):
                reply, ticket = await asyncio.to_thread(settle, self._service, move, now)
        except Exception as error:
            done(error)
            return
        if len(self._tickets) >= MAX_TICKETS:
            del self._tickets[next(iter(self._tickets))]
        self._tickets[move.token, move.run] = ticket
        done(reply)


def _entry(ticket: Ticket, move: Move, now: datetime) -> Entry | None:
    if not (1 < move.position < ticket.served.size and now < ticket.deadline):
        return None
    try:
        ranks = ticket.ranks(move)
    except RefusedError:
        # The position has not been checked yet, and this refusal could tell of an unseen prefix.
        return None
    return ticket.run_id, move.position, pack_ranking(ranks), ticket.revision


def _resolve(future: asyncio.Future[Reply], outcome: Reply | Exception) -> None:
    if future.cancelled():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
