"""The host's changes to the settings and to how problems are offered."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from sqlalchemy import update

from spice_arena.errors import RefusedError
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.settings import Settings
from spice_arena_server.service import Service
from spice_arena_server.storage import schema


def show_value(settings: Settings, value: object) -> str:
    """Write the value of a setting as the host would type it."""
    if isinstance(value, datetime):
        return settings.show(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def describe_changes(settings: Settings, changes: Mapping[str, object]) -> str:
    return ", ".join(f"{name}: {show_value(settings, value)}" for name, value in changes.items())


def change_settings(service: Service, /, **changes: object) -> Settings:
    """Change some settings, and give them all.

    A value may be text as the host types it: ``none`` or nothing for the default, and for a time
    also ``now``, ``14:30`` (today) or ``+90m``.
    """
    with service.writing() as tx:
        before = tx.competition.settings
        zone = before.changed({"time_zone": changes.get("time_zone") or before.time_zone}).zone
        now = tx.now.astimezone(zone)
        after = before.changed({name: _typed(name, value, now) for name, value in changes.items()})
        differing = {name: value for name, value in after if value != getattr(before, name)}
        if differing:
            tx.sql.execute(
                update(schema.competition).values(settings=after.model_dump(mode="json"))
            )
            tx.record(Act.SETTINGS_CHANGED, detail=describe_changes(after, differing))
    return after


def _typed(name: str, value: object, now: datetime) -> object:
    if not isinstance(value, str) or name not in Settings.model_fields:
        return value
    text, default = value.strip(), Settings.model_fields[name].default
    if not text or (default is None and text.lower() == "none"):
        return default
    if not name.endswith("_at"):
        return text
    if text.lower() == "now":
        return now
    if later := re.fullmatch(r"\+(\d{1,4}) ?([mhd])", text):
        unit = {"m": "minutes", "h": "hours", "d": "days"}[later[2]]
        return now.astimezone(UTC) + timedelta(**{unit: int(later[1])})
    if re.fullmatch(r"\d?\d:\d\d", text):
        text = f"{now:%Y-%m-%d} {text.zfill(5)}"
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = None
    # A day alone could mean its start or its end.
    if time is None or ":" not in text:
        raise RefusedError(
            "invalid",
            f"{name}: {text[:60]!r} is no time; write 2027-03-01 14:30, 14:30, +90m, now or none",
        )
    return time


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
            detail = describe_changes(tx.competition.settings, changes)
            tx.record(Act.PROBLEM_CHANGED, problem.id, detail)
