"""Making and changing teams, and the host's own token."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, insert, select, update

from spice_arena.errors import RefusedError
from spice_arena_server.competition.acts import describe_changes
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.settings import MAX_MINUTES
from spice_arena_server.names import clean_name, name_key
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.schema import competition, runs, students, teams
from spice_arena_server.teams.tokens import new_seed, token_from, token_hash


@dataclass(frozen=True)
class Credentials:
    """A team's name and token. The token cannot be had again, only replaced."""

    name: str
    token: str


def team_token(seed: str, name: str) -> str:
    """Give the token that ``seed`` holds for a team."""
    return token_from(seed, f"team {name_key(name)}")


def drawn_from(tx: Transaction, seed: str, name: str) -> bool:
    """Tell whether a team of this name has its token from ``seed``: a form sent twice."""
    return token_hash(team_token(seed, name)) in tx.competition.teams_by_token_hash


def add_team(service: Service, name: str, seed: str | None = None) -> Credentials:
    name, seed = clean_name(name, "the team's name"), seed or new_seed()
    with service.writing() as tx:
        if not drawn_from(tx, seed, name):
            insert_teams(tx, [free_name(tx, name)], seed)
            tx.record(Act.TEAM_ADDED, name)
    return Credentials(name, team_token(seed, name))


def insert_teams(
    tx: Transaction, names: Sequence[str], seed: str, *, approved: bool = True
) -> dict[str, int]:
    """Make teams of free names inside a larger act, which the caller records. Gives their ids."""
    rows = [_row(name, token_hash(team_token(seed, name)), approved=approved) for name in names]
    if not rows:
        return {}
    made = tx.sql.execute(insert(teams).returning(teams.c.name, teams.c.id), rows)
    return {row.name: row.id for row in made}


def baseline_id(tx: Transaction, name: str) -> int:
    """Give the id of the baseline of this name, making it if need be."""
    found = tx.sql.scalar(select(teams.c.id).filter_by(baseline=True, name_key=name_key(name)))
    making = insert(teams).values(_row(name, None, approved=True)).returning(teams.c.id)
    team_id: int = found or tx.sql.execute(making).scalar_one()
    return team_id


def change_team(
    service: Service,
    name: str,
    *,
    new_name: str | None = None,
    approved: bool | None = None,
    suspended: bool | None = None,
    extra_minutes: int | None = None,
) -> None:
    """Rename, approve or suspend a team, or give it extra time. None leaves a thing as it is."""
    if extra_minutes is not None and not 0 <= extra_minutes <= MAX_MINUTES:
        raise RefusedError("invalid", f"extra time must be from 0 to {MAX_MINUTES:,} minutes")
    with service.writing() as tx:
        team = tx.competition.team_named(name)
        wanted = {
            "name": None if new_name is None else free_name(tx, new_name, own=team.id),
            "approved": approved,
            "suspended": suspended,
            "extra_minutes": extra_minutes,
        }
        changes = {
            key: value for key, value in wanted.items() if value not in (None, getattr(team, key))
        }
        if changes:
            key = name_key(str(changes.get("name", team.name)))
            tx.sql.execute(update(teams).filter_by(id=team.id).values(**changes, name_key=key))
            tx.record(
                Act.TEAM_CHANGED, team.name, describe_changes(tx.competition.settings, changes)
            )


def remove_team(service: Service, name: str) -> None:
    """Take back a team that was made by mistake, with its students."""
    with service.writing() as tx:
        team = tx.competition.team_named(name)
        if tx.sql.scalar(select(runs.c.id).filter_by(team_id=team.id).limit(1)):
            message = f"{team.name} has runs, whose record is kept; suspend the team instead"
            raise RefusedError("conflict", message)
        tx.sql.execute(delete(students).filter_by(team_id=team.id))
        tx.sql.execute(delete(teams).filter_by(id=team.id))
        tx.record(Act.TEAM_CHANGED, team.name, "removed")


def rotate_tokens(service: Service, names: Sequence[str], seed: str) -> list[Credentials]:
    """Give teams new tokens. The old ones stop working at once, and the teams keep their runs."""
    with service.writing() as tx:
        chosen = list(dict.fromkeys(tx.competition.team_named(name) for name in names))
        for team in chosen:
            if not drawn_from(tx, seed, team.name):
                hashed = token_hash(team_token(seed, team.name))
                tx.sql.execute(update(teams).filter_by(id=team.id).values(token_hash=hashed))
                tx.record(Act.TEAM_TOKEN_ROTATED, team.name)
    return [Credentials(team.name, team_token(seed, team.name)) for team in chosen]


def rotate_token(service: Service, name: str) -> Credentials:
    return rotate_tokens(service, [name], new_seed())[0]


def host_token(seed: str) -> str:
    """Give the host's token that ``seed`` holds."""
    return token_from(seed, "host", 20)


def rotate_host_token(service: Service, seed: str | None = None) -> str:
    """Make a new token for the host's console. Any earlier one stops working at once."""
    token = host_token(seed or new_seed())
    with service.writing() as tx:
        tx.sql.execute(update(competition).values(host_token_hash=token_hash(token)))
        tx.record(Act.HOST_TOKEN_ROTATED)
    return token


def free_name(tx: Transaction, text: str, own: int | None = None) -> str:
    """Give ``text`` as a team's name, unless a team other than ``own`` has it."""
    name = clean_name(text, "the team's name")
    holder = tx.sql.scalar(select(teams.c.id).filter_by(baseline=False, name_key=name_key(name)))
    if holder not in (None, own):
        raise RefusedError("name_taken", f"there is already a team named {name!r}")
    return name


def _row(name: str, hashed: str | None, *, approved: bool) -> dict[str, object]:
    named = {"name": name, "name_key": name_key(name), "token_hash": hashed, "approved": approved}
    return named | {"baseline": hashed is None, "suspended": False, "extra_minutes": 0}
