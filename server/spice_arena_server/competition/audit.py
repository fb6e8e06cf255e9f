"""The record of what the host did."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, select

from spice_arena_server.storage.schema import audit


class Act(StrEnum):
    SETTINGS_CHANGED = "settings changed"
    HOST_TOKEN_ROTATED = "host token rotated"
    JOIN_CODE_CHANGED = "join code changed"
    PROBLEM_ADDED = "problem added"
    PROBLEM_CHANGED = "problem changed"
    ROSTER_IMPORTED = "roster imported"
    TEAM_ADDED = "team added"
    TEAM_JOINED = "team joined"
    TEAM_CHANGED = "team changed"
    TEAM_TOKEN_ROTATED = "team token rotated"
    BASELINE_PLAYED = "baseline played"
    RUN_VOIDED = "run voided"
    REVEALED = "revealed"
    RESCORED = "rescored"
    RESTORED = "restored"


@dataclass(frozen=True)
class AuditEntry:
    at: datetime
    actor: str
    act: str
    subject: str
    detail: str


def audit_log(connection: Connection) -> list[AuditEntry]:
    """List every act, the latest first."""
    query = select(*audit.c["at", "actor", "act", "subject", "detail"]).order_by(audit.c.id.desc())
    return [AuditEntry(*row) for row in connection.execute(query)]
