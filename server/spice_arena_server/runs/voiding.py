"""Voiding a run, which is the host's alone."""

from sqlalchemy import update

from spice_arena.errors import RefusedError
from spice_arena_server.competition.audit import Act
from spice_arena_server.names import clean_name
from spice_arena_server.runs.records import RunRecord, get_run
from spice_arena_server.service import Service
from spice_arena_server.storage.schema import runs

MAX_REASON = 500


def void_warning(run: RunRecord) -> str:
    """Say what the team keeps if ``run`` is voided."""
    seen = min(run.position, run.total)
    return (
        f"The team has seen {seen:,} of the {run.total:,} {run.split} prefixes of problem "
        f"{run.problem_id}, and could use them in its next attempt."
    )


def void_run(service: Service, run_id: int, reason: str) -> RunRecord:
    """Keep the record of a run, remove its score and give back the attempt."""
    reason = clean_name(reason, "the reason for voiding", MAX_REASON)
    with service.writing() as tx:
        run = get_run(tx, run_id)
        if run.state == "voided":
            raise RefusedError("conflict", f"run {run.id} is void already: {run.void_reason}")
        tx.sql.execute(
            update(runs).filter_by(id=run.id).values(state="voided", score=None, void_reason=reason)
        )
        if run.split == "private":
            locked = {"team_id": run.team_id, "problem_id": run.problem_id, "state": "locked"}
            tx.sql.execute(update(runs).filter_by(**locked).values(state="open"))
        team = tx.competition.teams[run.team_id].name
        tx.record(Act.RUN_VOIDED, f"run {run.id} of {team}, {run.split} {run.problem_id}", reason)
        return get_run(tx, run.id)
