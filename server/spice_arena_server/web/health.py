"""/healthz: whether a ranking could be stored just now."""

import asyncio
import time

from fastapi import APIRouter, Request
from sqlalchemy import update

from spice_arena_server.service import Service
from spice_arena_server.storage.database import StorageError
from spice_arena_server.storage.schema import competition

# Anyone may ask, so callers share one trial write for this many seconds.
FRESH_FOR = 0.5
PATIENCE = 2.0

router = APIRouter()


class Health:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._trial: asyncio.Task[None] | None = None
        self._started = 0.0

    async def check(self) -> None:
        """Return if a write goes through promptly, and raise the refusal if not."""
        if self._trial is None or (
            self._trial.done() and time.monotonic() > self._started + FRESH_FOR
        ):
            self._started = time.monotonic()
            self._trial = asyncio.create_task(asyncio.to_thread(self._write))
            # A trial may fail after every caller has given up, which asyncio would log.
            self._trial.add_done_callback(lambda done: done.cancelled() or done.exception())
        done, _ = await asyncio.wait([self._trial], timeout=PATIENCE)
        if not done:
            raise StorageError("a trial write is still waiting")
        done.pop().result()

    def _write(self) -> None:
        with self._service.writing() as tx:
            tx.sql.execute(update(competition).values(checked_at=tx.now))


@router.get("/healthz")
async def healthz(request: Request) -> dict[str, str]:
    """200 while rankings can be stored, and 503 while they cannot."""
    await request.app.state.health.check()
    return {"status": "ok"}
