"""Fair shares of the server's threads, so that one team's flood delays that team alone."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from spice_arena.errors import RefusedError
from spice_arena_server.service import Service
from spice_arena_server.teams.tokens import token_hash

AT_ONCE = 2
MAX_WAITING = 512
# A refusal keeps its turn this long after the reply, which caps a flood of bad requests.
REST_AFTER_REFUSAL = 0.01


@dataclass
class _Queue:
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))
    waiting: int = 0


class Turns:
    """A queue per team, one for the host and one for the rest. Ordinary steps never come here."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._queues: defaultdict[str | None, _Queue] = defaultdict(_Queue)

    @asynccontextmanager
    async def of(self, token: str) -> AsyncIterator[None]:
        """Wait for a turn of whoever holds ``token``."""
        competition, hashed = self._service.last_seen(), token_hash(token)
        known = hashed in competition.teams_by_token_hash or hashed == competition.host_token_hash
        queue = self._queues[hashed if known else None]
        if queue.waiting >= MAX_WAITING:
            raise RefusedError(
                "too_many", f"{MAX_WAITING} of your requests are waiting; send fewer"
            )
        queue.waiting += 1
        try:
            await queue.turns.acquire()
        finally:
            queue.waiting -= 1
        refused = False
        try:
            yield
        except RefusedError:
            refused = True
            raise
        finally:
            if refused:
                asyncio.get_running_loop().call_later(REST_AFTER_REFUSAL, queue.turns.release)
            else:
                queue.turns.release()
