"""The reveal, which ends play and opens the secrets. It cannot be undone."""

from sqlalchemy import update

from spice_arena_server.competition.audit import Act
from spice_arena_server.runs.records import RunRecord, find_runs
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.schema import competition


def unfinished_private_runs(tx: Transaction) -> list[RunRecord]:
    """List the private runs that a reveal would leave without a score."""
    return find_runs(tx, split="private", state="open")


def reveal(service: Service) -> list[RunRecord]:
    """Reveal, unless that is done already. Gives the private runs that stay unfinished."""
    with service.writing() as tx:
        unfinished = unfinished_private_runs(tx)
        if tx.competition.revealed_at is None:
            tx.sql.execute(update(competition).values(revealed_at=tx.now))
            tx.record(Act.REVEALED, detail=f"unfinished private runs: {len(unfinished)}")
        return unfinished
