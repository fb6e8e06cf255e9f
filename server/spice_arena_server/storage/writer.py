"""The writer of rankings: one guarded insert each, many to a commit, and no reply before it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Integer, LargeBinary, bindparam, exists, literal_column, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.sql.compiler import SQLCompiler

from spice_arena_server.storage.database import ADVISORY_LOCK, Database, StorageError
from spice_arena_server.storage.schema import competition, rankings, runs

if TYPE_CHECKING:
    from sqlalchemy.engine.interfaces import DBAPIConnection


class Entry(NamedTuple):
    """A ranking to store, and the revision of the competition under which it was judged."""

    run: int
    position: int
    symbols: bytes
    revision: int


class Writer:
    """Belongs to one event loop.

    An uncontended SQLite commit runs on the loop itself, since handing it to a thread and back
    takes about as long as the commit. Whatever may have to wait runs in the writer's thread.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._driver_error = database.engine.dialect.loaded_dbapi.Error
        insert = _guarded_insert(database)
        self._insert = str(insert)
        self._arguments = (
            itemgetter(*map(Entry._fields.index, insert.positiontup))
            if insert.positiontup
            else Entry._asdict
        )
        self._connection: DBAPIConnection | None = None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="writer")
        self._waiting: list[tuple[Entry, asyncio.Future[bool]]] = []
        self._busy = False

    def append(self, entry: Entry) -> asyncio.Future[bool]:
        """Store ``entry`` durably if it is next in an open run, and its revision is current."""
        loop = asyncio.get_running_loop()
        stored = loop.create_future()
        self._waiting.append((entry, stored))
        if not self._busy:
            self._busy = True
            loop.call_soon(self._flush)
        return stored

    def close(self) -> None:
        self._thread.shutdown()
        self._disconnect()

    def _flush(self) -> None:
        batch, self._waiting = self._waiting, []
        # One order for all processes, so that two batches never wait for each other's rows.
        batch.sort(key=itemgetter(0))
        entries = [entry for entry, _ in batch]
        if (stored := self._commit_at_once(entries)) is not None:
            self._release(batch, stored)
            return
        commit = asyncio.get_running_loop().run_in_executor(
            self._thread, self._commit_patiently, entries
        )
        commit.add_done_callback(
            lambda done: self._release(batch, done.exception() or done.result())
        )

    def _release(
        self, batch: list[tuple[Entry, asyncio.Future[bool]]], stored: list[bool] | BaseException
    ) -> None:
        for index, (_, future) in enumerate(batch):
            if future.cancelled():
                continue
            if isinstance(stored, BaseException):
                future.set_exception(stored)
            else:
                future.set_result(stored[index])
        self._busy = bool(self._waiting)
        if self._busy:
            asyncio.get_running_loop().call_soon(self._flush)

    def _commit_at_once(self, entries: list[Entry]) -> list[bool] | None:
        database = self._database
        if not (database.is_sqlite and self._connection and database.gate.acquire(blocking=False)):
            return None
        try:
            return self._commit(self._connection, entries)
        except Exception:  # The patient way meets the same fault, if it lasts, and reports it.
            return None
        finally:
            database.gate.release()

    def _commit_patiently(self, entries: list[Entry]) -> list[bool]:
        try:
            connection = self._connection or self._connect()
            if not self._database.is_sqlite:
                return self._commit(connection, entries)
            with self._database.turn():
                connection.cursor().execute(
                    f"PRAGMA busy_timeout = {self._database.patience * 1000:.0f}"
                )
                stored = self._commit(connection, entries)
                connection.cursor().execute("PRAGMA busy_timeout = 0")
                return stored
        except BaseException as error:
            self._disconnect()
            if isinstance(error, self._driver_error):
                raise StorageError(error) from error
            raise

    def _commit(self, connection: "DBAPIConnection", entries: list[Entry]) -> list[bool]:
        cursor = connection.cursor()
        try:
            # On PostgreSQL, batches of rankings may overlap each other, but no other write.
            cursor.execute("BEGIN IMMEDIATE" if self._database.is_sqlite else _SHARE_THE_LOCK)
            stored = []
            for entry in entries:
                cursor.execute(self._insert, self._arguments(entry))
                stored.append(cursor.rowcount == 1)
            connection.commit()
        except BaseException:
            connection.rollback()
            raise
        return stored

    def _connect(self) -> "DBAPIConnection":
        pooled = self._database.engine.raw_connection()
        self._connection = connection = pooled.dbapi_connection
        pooled.detach()
        if connection is None:
            raise StorageError("the connection was closed")
        return connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            with suppress(self._driver_error):
                connection.close()


_SHARE_THE_LOCK = f"SELECT pg_advisory_xact_lock_shared({ADVISORY_LOCK})"


def _guarded_insert(database: Database) -> SQLCompiler:
    run, position = bindparam("run", type_=Integer), bindparam("position", type_=Integer)
    guarded = select(run, position, bindparam("symbols", type_=LargeBinary)).where(
        exists().where(competition.c.revision == bindparam("revision")),
        exists().where(runs.c.id == run, runs.c.state == literal_column("'open'")),
        exists().where(
            rankings.c.run_id == run, rankings.c.position == position - literal_column("1")
        ),
    )
    dialect: Any = sqlite if database.is_sqlite else postgresql
    insert = (
        dialect.insert(rankings).from_select(list(rankings.c), guarded).on_conflict_do_nothing()
    )
    compiled: SQLCompiler = insert.compile(database.engine)
    return compiled
