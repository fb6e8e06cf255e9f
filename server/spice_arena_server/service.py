"""What every feature is given: a database, a clock, and the competition kept in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import Connection, insert, select, update

from spice_arena_server.competition import state
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.state import Competition
from spice_arena_server.storage import schema
from spice_arena_server.storage.database import Database

Clock = Callable[[], datetime]
SYSTEM_CLOCK: Clock = partial(datetime.now, UTC)

_COUNTERS = select(*schema.competition.c["revision", "results"])


@dataclass(frozen=True)
class Transaction:
    """One transaction, with the competition as it was at its start and one reading of the clock."""

    sql: Connection
    competition: Competition
    # With the revision, this tells whether anything on a board can have changed.
    results: int
    now: datetime
    actor: str

    def record(self, act: Act, subject: str = "", detail: str = "") -> None:
        """Log a change to the competition, and make every server process read it again."""
        entry = {"at": self.now, "actor": self.actor, "act": act.value}
        self.sql.execute(insert(schema.audit).values(**entry, subject=subject, detail=detail))
        self.sql.execute(
            update(schema.competition).values(revision=schema.competition.c.revision + 1)
        )


class Service:
    """One competition. ``actor`` is how the audit log names whoever acts through this object."""

    def __init__(
        self, database: Database, clock: Clock = SYSTEM_CLOCK, actor: str = "command line"
    ) -> None:
        self.database = database
        self.clock = clock
        self.actor = actor
        self._competition: Competition | None = None

    @contextmanager
    def reading(self, now: datetime | None = None) -> Iterator[Transaction]:
        with self.database.read() as connection:
            yield self._transaction(connection, now)

    @contextmanager
    def writing(self, now: datetime | None = None) -> Iterator[Transaction]:
        """Open the only writing transaction. Every player waits meanwhile, so prepare first."""
        with self.database.write() as connection:
            yield self._transaction(connection, now)

    def current(self) -> Competition:
        """Give the competition as it is now."""
        with self.reading() as tx:
            return tx.competition

    def last_seen(self) -> Competition:
        """Give the competition as last read, which may be out of date. No rule may rest on it."""
        return self._competition or self.current()

    def _transaction(self, connection: Connection, now: datetime | None) -> Transaction:
        revision, results = connection.execute(_COUNTERS).one()
        competition = self._competition
        if competition is None or competition.revision != revision:
            competition = self._competition = state.load(connection)
        return Transaction(connection, competition, results, now or self.clock(), self.actor)
