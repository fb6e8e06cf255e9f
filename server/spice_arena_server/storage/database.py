"""Connections and transactions, the same on SQLite and PostgreSQL.

Writes take turns: SQLite has one write lock, and on PostgreSQL an advisory lock stands in for it.
So starting, finishing, voiding and revealing can never interleave, in any number of processes.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from spice_arena.errors import RefusedError, SpiceError

FILE_NAME = "spice.db"
ADVISORY_LOCK = 0x5350694365


class StorageError(RefusedError):
    """The database is locked, full or away. ``cause`` is for the host, as it may name machines."""

    def __init__(self, cause: object) -> None:
        super().__init__("try_again", "the database is busy or unavailable; try again in a moment")
        self.cause = " ".join(str(cause).split())


class Database:
    """One database. ``patience`` is how many seconds a write waits for its turn."""

    def __init__(self, url: str | URL, patience: float = 30, name: str | None = None) -> None:
        self.url = _parse(url)
        self.patience = patience
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = (
            _sqlite(self.url, patience) if self.is_sqlite else _postgres(self.url, patience)
        )
        # SQLite makes waiters poll, so a busy writer would starve them. Threads queue here first.
        self.gate = threading.Lock()
        # A URL prints with its password hidden.
        where = self.url.database if self.is_sqlite else self.url.set("postgresql", query={})
        self._name = name or str(where)

    def __str__(self) -> str:
        return self._name

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Open a transaction that sees the database at one moment."""
        begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open the only writing transaction. It commits durably unless the block raises."""
        begin = (
            "BEGIN IMMEDIATE"
            if self.is_sqlite
            else f"SELECT pg_advisory_xact_lock({ADVISORY_LOCK})"
        )
        with self.turn(), self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until no other thread of this process is writing."""
        if not self.gate.acquire(timeout=self.patience):
            raise StorageError("database is locked")
        try:
            yield
        finally:
            self.gate.release()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (exc.OperationalError, exc.InterfaceError) as error:
            raise StorageError(error.orig) from error
        except exc.TimeoutError as error:
            raise StorageError("every connection is in use") from error


def sqlite_url(file: Path) -> URL:
    """Give the URL of a SQLite file, whatever characters its path holds."""
    return URL.create("sqlite", database=str(file.resolve()))


def _parse(url: str | URL) -> URL:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        parsed = None
    if parsed and parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed and parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise SpiceError("a database URL is postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE")


def _sqlite(url: URL, patience: float) -> Engine:
    file = Path(str(url.database))
    if not file.exists():
        # It will hold the private targets. SQLite gives its side files the same mode.
        file.parent.mkdir(parents=True, exist_ok=True)
        if not any(file.parent.iterdir()):
            file.parent.chmod(0o700)
        file.touch(mode=0o600)
    engine = create_engine(
        url,
        connect_args={"timeout": patience, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # A step rewrites one page, so small pages mean less to write. This sets only a new file's.
        connection.execute("PRAGMA page_size = 1024")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgres(url: URL, patience: float) -> Engine:
    options = f"-c synchronous_commit=on -c lock_timeout={round(patience * 1000)}"
    try:
        return create_engine(
            url,
            connect_args={
                "options": f"{url.query.get('options', '')} {options}",
                "connect_timeout": 5,
            },
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            pool_timeout=patience,
            hide_parameters=True,
        )
    except ImportError as error:
        raise SpiceError(
            'PostgreSQL needs an extra: in a clone, pip install ".[postgres]"'
        ) from error
