"""How far the competition has got, which tells the host what to do next."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select

from spice_arena_server.runs.rules import NEVER, end_of_grace
from spice_arena_server.service import Transaction
from spice_arena_server.storage.schema import runs
from spice_arena_server.teams.listing import ListedTeam, list_teams

Phase = Literal["not open", "open", "closed", "revealed"]


@dataclass(frozen=True)
class Progress:
    phase: Phase
    # From when no team can play, grace and extra time included. None if there is no closing time.
    ends_at: datetime | None
    ended: bool
    teams: list[ListedTeam]
    # The problems that each baseline has played.
    baselines: dict[str, set[str]]


def progress_of(tx: Transaction) -> Progress:
    competition, settings = tx.competition, tx.competition.settings
    playing = [t for t in competition.teams.values() if not (t.baseline or t.suspended)]
    ends_at = max((end_of_grace(settings, team) for team in playing), default=settings.closes_at)
    phase: Phase = "open"
    if competition.revealed_at:
        phase = "revealed"
    elif settings.closes_at and tx.now >= settings.closes_at:
        phase = "closed"
    elif settings.opens_at and tx.now < settings.opens_at:
        phase = "not open"
    names = {team.id: team.name for team in competition.teams.values() if team.baseline}
    played = select(runs.c.team_id, runs.c.problem_id).where(runs.c.team_id.in_(names))
    baselines: dict[str, set[str]] = {}
    for row in tx.sql.execute(played.filter_by(state="finished").order_by(runs.c.id)):
        baselines.setdefault(names[row.team_id], set()).add(row.problem_id)
    return Progress(
        phase=phase,
        ends_at=None if ends_at == NEVER else ends_at,
        ended=phase == "revealed" or (ends_at is not None and tx.now >= ends_at),
        teams=list_teams(tx),
        baselines=baselines,
    )
