"""The host's changes to the settings and to how problems are offered."""

from datetime import datetime

from sqlalchemy import update

from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.settings import Settings
from spice_arena_server.service import Service
from spice_arena_server.storage import schema


def change_settings(service: Service, **changes: object) -> Settings:
    """Change some settings, and give them all. A time may be the word ``now``."""
    with service.writing() as tx:
        before = tx.competition.settings
        after = before.changed(
            {
                name: tx.now if value == "now" and name.endswith("_at") else value
                for name, value in changes.items()
            }
        )
        differing = [
            f"{name}: {after.show(value) if isinstance(value, datetime) else value}"
            for name, value in after
            if value != getattr(before, name)
        ]
        if differing:
            tx.sql.execute(
                update(schema.competition).values(settings=after.model_dump(mode="json"))
            )
            tx.record(Act.SETTINGS_CHANGED, detail=", ".join(differing))
    return after


def change_problem(
    service: Service,
    problem_id: str,
    *,
    released: bool | None = None,
    practice: bool | None = None,
    labels_hidden: bool | None = None,
) -> None:
    """Change how a problem is offered. None leaves a thing as it is."""
    wanted = {"released": released, "practice": practice, "labels_hidden": labels_hidden}
    with service.writing() as tx:
        problem = tx.competition.problem(problem_id, for_host=True)
        changes = {
            name: value
            for name, value in wanted.items()
            if value not in (None, getattr(problem, name))
        }
        if changes:
            tx.sql.execute(update(schema.problems).filter_by(id=problem.id).values(changes))
            detail = ", ".join(f"{name}: {value}" for name, value in changes.items())
            tx.record(Act.PROBLEM_CHANGED, problem.id, detail)
