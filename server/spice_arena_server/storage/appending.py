"""The guarded insert of rankings, and the quickest way to commit a batch on each database."""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Dialect,
    Integer,
    LargeBinary,
    Select,
    bindparam,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite

from spice_arena_server.storage.database import ADVISORY_LOCK
from spice_arena_server.storage.schema import competition, rankings, runs

if TYPE_CHECKING:
    from sqlalchemy.engine.interfaces import DBAPICursor

# A ranking to store, and the revision of the competition under which it was judged.
Entry = tuple[int, int, bytes, int]
_FIELDS = {"run": Integer, "position": Integer, "symbols": LargeBinary, "revision": BigInteger}

Value = ColumnElement[Any]


def _guarded(run: Value, position: Value, symbols: Value, revision: Value) -> Select[Any, Any, Any]:
    """Select an entry if it is next in an open run, and its revision is current."""
    previous = position - literal_column("1")
    answered = select(rankings.c.position).filter_by(run_id=run, position=previous)
    return select(run, position, symbols).where(
        select(competition.c.revision).scalar_subquery() == revision,
        select(runs.c.state).filter_by(id=run).scalar_subquery() == literal_column("'open'"),
        answered.scalar_subquery().is_not(None),
    )


class SqliteAppender:
    """A statement for each entry, since a statement costs microseconds."""

    # A commit on the event loop must fail at once rather than wait for a lock.
    SET_UP = "PRAGMA busy_timeout = 0"

    def __init__(self, dialect: Dialect) -> None:
        entry = _guarded(*(bindparam(name, type_=kind()) for name, kind in _FIELDS.items()))
        insert = sqlite.insert(rankings).from_select(list(rankings.c), entry)
        compiled = insert.on_conflict_do_nothing().compile(dialect=dialect)
        self._insert = str(compiled)
        self._arguments = itemgetter(*map(list(_FIELDS).index, compiled.positiontup or ()))

    def __call__(self, cursor: "DBAPICursor", entries: Sequence[Entry]) -> list[bool]:
        # Outside a transaction, a statement commits as it ends.
        if several := len(entries) > 1:
            cursor.execute("BEGIN IMMEDIATE")
        stored = []
        for entry in entries:
            cursor.execute(self._insert, self._arguments(entry))
            stored.append(cursor.rowcount == 1)
        if several:
            cursor.execute("COMMIT")
        return stored


class PostgresAppender:
    """One statement for the batch, since each is a round trip."""

    # Planning takes longer than inserting, so plan once, and not for a table that is still empty.
    SET_UP = (
        "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off; COMMIT"
    )

    def __init__(self, dialect: Dialect) -> None:
        arrays: list[Value] = [bindparam(name, type_=ARRAY(kind)) for name, kind in _FIELDS.items()]
        batch = func.unnest(*arrays).table_valued(*_FIELDS).render_derived()
        # One order for all processes, so that two batches never wait for each other.
        entries = _guarded(*batch.c).order_by(batch.c.run, batch.c.position)
        insert = postgresql.insert(rankings).from_select(list(rankings.c), entries)
        returning = insert.on_conflict_do_nothing().returning(*rankings.c)
        self._insert = str(returning.compile(dialect=dialect))

    def __call__(self, cursor: "DBAPICursor", entries: Sequence[Entry]) -> list[bool]:
        # Batches of rankings may overlap each other, but no other write.
        cursor.execute(f"SELECT pg_advisory_xact_lock_shared({ADVISORY_LOCK})")
        columns = map(list, zip(*entries, strict=True))
        cursor.execute(self._insert, dict(zip(_FIELDS, columns, strict=True)))
        stored = set(cursor.fetchall())
        cursor.execute("COMMIT")
        # Of two like entries either may be the one that passed its guard, so neither is credited.
        alike = Counter(entry[:3] for entry in entries)
        return [entry[:3] in stored and alike[entry[:3]] == 1 for entry in entries]
