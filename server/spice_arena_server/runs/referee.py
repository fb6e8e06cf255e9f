"""The one function that takes a step, whichever transport the ranking came by."""

import asyncio
from datetime import datetime

from spice_arena.errors import RefusedError
from spice_arena.messages import Step
from spice_arena_server.runs.judging import Ticket, settle
from spice_arena_server.runs.moves import Move, Submission
from spice_arena_server.runs.turns import Turns
from spice_arena_server.service import Service
from spice_arena_server.storage.packing import pack_ranking
from spice_arena_server.storage.writer import Entry, Writer

MAX_TICKETS = 20_000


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

    async def step(self, move: Move) -> Step:
        """Store a ranking durably, and only then give the next prefix."""
        now = self._service.clock()
        key = move.token, move.run
        ticket = self._tickets.get(key)
        if ticket and (entry := _entry(ticket, move, now)) and await self._writer.append(entry):
            return ticket.after(move.position)
        async with self.turns.of(move.token):
            step, ticket = await asyncio.to_thread(settle, self._service, move, now)
        if len(self._tickets) >= MAX_TICKETS:
            del self._tickets[next(iter(self._tickets))]
        self._tickets[key] = ticket
        return step

    def close(self) -> None:
        self._writer.close()


def _entry(ticket: Ticket, move: Move, now: datetime) -> Entry | None:
    if not (1 < move.position < ticket.served.size and now < ticket.deadline):
        return None
    try:
        ranks = ticket.ranks(move)
    except RefusedError:
        # The position has not been checked yet, and this refusal could tell of an unseen prefix.
        return None
    return Entry(ticket.run_id, move.position, pack_ranking(ranks), ticket.revision)
