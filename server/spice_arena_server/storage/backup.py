"""Backups. Whatever the database, a backup is one SQLite file with the same tables."""

import gzip
import hashlib
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, exc, func, insert, select

from spice_arena.errors import SpiceError
from spice_arena_server.storage import schema
from spice_arena_server.storage.database import FILE_NAME, Database, StorageError, sqlite_url
from spice_arena_server.storage.migrate import migrate, schema_of
from spice_arena_server.storage.packing import unfold, unpack_test_set

_ROWS_AT_ONCE = 500
_DAMAGE = (OSError, EOFError, KeyError, ValueError, zlib.error, zipfile.BadZipFile)


def backup(database: Database, file: Path) -> None:
    """Copy the competition as it is at one moment. ``file`` appears only once it is whole."""
    if database.is_sqlite and file.resolve() == Path(str(database.url.database)).resolve():
        raise SpiceError(f"{file} is the database itself; name another file")
    if file.is_dir() or not file.parent.is_dir():
        raise SpiceError(f"cannot write {file}: name a file in a folder that exists")
    with TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        partial = Path(folder) / FILE_NAME
        with closing(Database(sqlite_url(partial))) as copy, database.read() as source:
            migrate(copy)
            try:
                with copy.write() as target:
                    replace_contents(target, source)
            except StorageError as error:
                raise SpiceError(f"cannot finish the backup {file}: {error.cause}") from error
        with closing(sqlite3.connect(partial)) as finished:
            # Without a write-ahead log the file stands alone, and opens on a read-only disk.
            finished.execute("PRAGMA journal_mode = DELETE")
        partial.replace(file)


@contextmanager
def checked(file: Path) -> Iterator[Database]:
    """Give a copy of a backup, migrated and found whole. The file itself is only read."""
    if not file.is_file():
        raise SpiceError(f"there is no file {file}")
    with TemporaryDirectory() as folder:
        path = Path(folder) / FILE_NAME
        _copy_if_sound(file, path)
        with closing(Database(sqlite_url(path), name=str(file))) as copy:
            with copy.read() as connection:
                if schema_of(connection) is None:
                    raise SpiceError(f"{file} is not a backup of SPiCe Arena")
            migrate(copy)
            try:
                with copy.read() as connection:
                    _read_everything(connection)
            except (*_DAMAGE, StorageError, exc.SQLAlchemyError) as error:
                cause = error.cause if isinstance(error, StorageError) else error
                raise SpiceError(f"{file} is damaged: {cause}") from error
            yield copy


def replace_contents(target: Connection, source: Connection) -> None:
    """Make every table of ``target`` hold what that of ``source`` holds."""
    tables = schema.metadata.sorted_tables
    for table in reversed(tables):
        target.execute(delete(table))
    for table in tables:
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for some in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in some])
        counted = table.autoincrement_column
        if counted is not None and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, counted.name)
            following = func.coalesce(func.max(counted), 0) + 1
            target.execute(select(func.setval(sequence, following, False)))


def _copy_if_sound(file: Path, path: Path) -> None:
    try:
        with (
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(path)) as copy,
        ):
            source.backup(copy)
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            orphan = copy.execute("PRAGMA foreign_key_check").fetchone()
    except sqlite3.Error as error:
        raise SpiceError(f"{file} is damaged, or is not a backup: {error}") from error
    if verdict != "ok" or orphan:
        fault = f"a row of {orphan[0]} has lost its parent" if orphan else " ".join(verdict.split())
        raise SpiceError(f"{file} is damaged: {fault}")


def _read_everything(connection: Connection) -> None:
    """SQLite checks its own structure, but not what the values hold. Each has a checksum."""
    connection.execute(select(schema.competition)).one()
    for train in connection.execute(select(schema.training_sets)):
        if hashlib.sha256(gzip.decompress(train.gzipped)).hexdigest() != train.sha256:
            raise ValueError(f"the training file of problem {train.problem_id} has changed")
    for packed in connection.scalars(select(schema.test_sets.c.packed)):
        unpack_test_set(packed)
    finished = schema.runs.outerjoin(schema.folded_rankings)
    query = select(schema.runs.c.id, schema.folded_rankings.c.packed).select_from(finished)
    for run_id, packed in connection.execute(query.where(schema.runs.c.finished_at.is_not(None))):
        if packed is None:
            raise ValueError(f"run {run_id} has lost its rankings")
        unfold(packed)
