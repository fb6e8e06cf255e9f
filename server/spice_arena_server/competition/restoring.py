"""Replacing the whole competition with a backup."""

from sqlalchemy import select, update

from spice_arena.errors import RefusedError
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.state import Competition
from spice_arena_server.service import Service
from spice_arena_server.storage.backup import replace_contents
from spice_arena_server.storage.database import Database
from spice_arena_server.storage.schema import competition


def is_untouched(current: Competition) -> bool:
    """Whether nothing would be lost by replacing the competition."""
    return current.revision == 0


def restore(service: Service, backup: Database, *, replace: bool = False) -> None:
    """Take over everything from ``backup``, in one transaction. Running servers follow at once."""
    with backup.read() as source, service.writing() as tx:
        if not (replace or is_untouched(tx.competition)):
            raise RefusedError("conflict", f"{service.database} holds a competition already")
        replace_contents(tx.sql, source)
        # Servers key what they keep in memory by these counters, so neither may go back.
        revision, results = source.execute(select(*competition.c["revision", "results"])).one()
        tx.sql.execute(
            update(competition).values(
                revision=max(revision, tx.competition.revision),
                results=max(results, tx.results) + 1,
            )
        )
        tx.record(Act.RESTORED)
