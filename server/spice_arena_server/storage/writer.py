"""The writer of rankings: one guarded insert each, many to a commit, and no reply before it."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from spice_arena.lingering import Lingering
from spice_arena_server.storage.appending import Entry, PostgresAppender, SqliteAppender
from spice_arena_server.storage.database import Database, StorageError

if TYPE_CHECKING:
    from sqlalchemy.engine.interfaces import DBAPIConnection, DBAPICursor


_ENOUGH_FOR_A_COMMIT = 12

Written = Callable[[bool | Exception], None]
Batch = list[tuple[Entry, Written]]


class Writer:
    """Belongs to one event loop.

    An uncontended SQLite commit runs on the loop itself, since handing it to a thread and back
    takes about as long as the commit. Whatever may have to wait runs in the writer's thread.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._driver_error = database.engine.dialect.loaded_dbapi.Error
        appender = SqliteAppender if database.is_sqlite else PostgresAppender
        self._append = appender(database.engine.dialect)
        self._connection: DBAPIConnection | None = None
        self._cursor: DBAPICursor | None = None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="writer")
        self._waiting: Batch = []
        self._busy = False
        # The run that had the last commit to itself. If it is next too, nobody else is playing.
        self._lone_run: int | None = None
        self._lingering = Lingering()
        self._polling = False

    def append(self, entry: Entry, written: Written) -> None:
        """Store ``entry`` if it is next in an open run, and its revision is current.

        After the commit, ``written`` is told whether it was stored, or what went wrong.
        """
        self._waiting.append((entry, written))
        if not self._busy:
            self._busy = True
            self._lingering.end()
            if entry[0] == self._lone_run:
                self._flush()
            else:
                asyncio.get_running_loop().call_soon(self._gather, 0)

    def close(self) -> None:
        self._thread.shutdown()
        self._disconnect()

    def _gather(self, before: int) -> None:
        """Wait while each turn of the loop brings more. A turn accepts only one new connection."""
        if before < len(self._waiting) < _ENOUGH_FOR_A_COMMIT:
            asyncio.get_running_loop().call_soon(self._gather, len(self._waiting))
        else:
            self._flush()

    def _flush(self) -> None:
        batch, self._waiting = self._waiting, []
        self._lone_run = batch[0][0][0] if len(batch) == 1 else None
        if (stored := self._commit_at_once(batch)) is not None:
            self._release(batch, stored)
            return
        commit = asyncio.wrap_future(self._thread.submit(self._commit_patiently, batch))
        commit.add_done_callback(lambda done: self._release(batch, done.result()))

    def _release(self, batch: Batch, outcomes: Sequence[bool | Exception]) -> None:
        try:
            for (_, written), outcome in zip(batch, outcomes, strict=True):
                written(outcome)
        finally:
            self._busy = bool(self._waiting)
            self._lingering.begin()
            if self._busy:
                asyncio.get_running_loop().call_soon(self._flush)
            elif not self._polling:
                self._linger()

    def _linger(self) -> None:
        # A loop with a callback to run polls its sockets, and does not sleep on them.
        self._polling = not self._busy and self._lingering.goes_on()
        if self._polling:
            asyncio.get_running_loop().call_soon(self._linger)

    def _commit_at_once(self, batch: Batch) -> list[bool] | None:
        database = self._database
        if not (database.is_sqlite and self._cursor and database.gate.acquire(blocking=False)):
            return None
        try:
            return self._commit(self._cursor, batch)
        except Exception:  # The patient way meets the same fault, if it lasts, and reports it.
            self._disconnect()
            return None
        finally:
            database.gate.release()

    def _commit_patiently(self, batch: Batch) -> Sequence[bool | Exception]:
        try:
            cursor = self._cursor or self._connect()
            if not self._database.is_sqlite:
                return self._commit(cursor, batch)
            with self._database.turn():
                cursor.execute(f"PRAGMA busy_timeout = {self._database.patience * 1000:.0f}")
                stored = self._commit(cursor, batch)
                cursor.execute(self._append.SET_UP)
                return stored
        except Exception as error:
            self._disconnect()
            failed = StorageError(error) if isinstance(error, self._driver_error) else error
            return [failed] * len(batch)

    def _commit(self, cursor: "DBAPICursor", batch: Batch) -> list[bool]:
        return self._append(cursor, [entry for entry, _ in batch])

    def _connect(self) -> "DBAPICursor":
        pooled = self._database.engine.raw_connection()
        pooled.detach()
        # The pool's wrapper would roll back before closing, and log that a dead connection cannot.
        self._connection = pooled.dbapi_connection
        assert self._connection is not None
        self._cursor = self._connection.cursor()
        self._cursor.execute(self._append.SET_UP)
        return self._cursor

    def _disconnect(self) -> None:
        """Drop the connection, and with it any transaction that a fault left open."""
        connection, self._connection, self._cursor = self._connection, None, None
        if connection is not None:
            connection.close()
