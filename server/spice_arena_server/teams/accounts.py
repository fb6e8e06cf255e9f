"""Making and changing teams, and the host's own token."""

from dataclasses import dataclass

from sqlalchemy import insert, select, update

from spice_arena.errors import RefusedError
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.settings import MAX_MINUTES
from spice_arena_server.names import clean_name, name_key
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.schema import competition, teams
from spice_arena_server.teams.tokens import new_token, token_hash


@dataclass(frozen=True)
class Credentials:
    """A team's name and token. The token cannot be had again, only replaced."""

    name: str
    token: str


def add_team(service: Service, name: str) -> Credentials:
    with service.writing() as tx:
        _, credentials = insert_team(tx, name)
        tx.record(Act.TEAM_ADDED, credentials.name)
    return credentials


def insert_team(tx: Transaction, name: str, *, approved: bool = True) -> tuple[int, Credentials]:
    """Make a team inside a larger act, which the caller records. Gives its id too."""
    credentials = Credentials(_free_name(tx, name), new_token())
    team_id = _insert(tx, credentials.name, token_hash(credentials.token), approved=approved)
    return team_id, credentials


def baseline_id(tx: Transaction, name: str) -> int:
    """Give the id of the baseline of this name, making it if need be."""
    found = tx.sql.scalar(select(teams.c.id).filter_by(baseline=True, name_key=name_key(name)))
    return found or _insert(tx, name, None, approved=True)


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
            "name": None if new_name is None else _free_name(tx, new_name, own=team.id),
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
            detail = ", ".join(f"{key}: {value}" for key, value in changes.items())
            tx.record(Act.TEAM_CHANGED, team.name, detail)


def rotate_token(service: Service, name: str) -> Credentials:
    """Give a team a new token. The old one stops working at once, and the team keeps its runs."""
    token = new_token()
    with service.writing() as tx:
        team = tx.competition.team_named(name)
        tx.sql.execute(update(teams).filter_by(id=team.id).values(token_hash=token_hash(token)))
        tx.record(Act.TEAM_TOKEN_ROTATED, team.name)
    return Credentials(team.name, token)


def rotate_host_token(service: Service) -> str:
    """Make a new token for the host's console. Any earlier one stops working at once."""
    token = new_token(20)
    with service.writing() as tx:
        tx.sql.execute(update(competition).values(host_token_hash=token_hash(token)))
        tx.record(Act.HOST_TOKEN_ROTATED)
    return token


def _free_name(tx: Transaction, text: str, own: int | None = None) -> str:
    name = clean_name(text, "the team's name")
    holder = tx.sql.scalar(select(teams.c.id).filter_by(baseline=False, name_key=name_key(name)))
    if holder not in (None, own):
        raise RefusedError("name_taken", f"there is already a team named {name!r}")
    return name


def _insert(tx: Transaction, name: str, hashed: str | None, *, approved: bool) -> int:
    row = {"name": name, "name_key": name_key(name), "token_hash": hashed, "approved": approved}
    row |= {"baseline": hashed is None, "suspended": False}
    team_id: int = tx.sql.execute(
        insert(teams).values(extra_minutes=0).returning(teams.c.id), row
    ).scalar_one()
    return team_id
