"""Teams that make themselves, with a code that the host has turned on."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import update

from spice_arena.errors import RefusedError
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.state import Competition, Team
from spice_arena_server.names import clean_name
from spice_arena_server.service import Service
from spice_arena_server.storage import schema
from spice_arena_server.teams.accounts import (
    Credentials,
    drawn_from,
    free_name,
    insert_teams,
    team_token,
)
from spice_arena_server.teams.students import Student, insert_students
from spice_arena_server.teams.tokens import new_token

MAX_WAITING = 200
MAX_STUDENTS = 20


class WrongCodeError(RefusedError):
    def __init__(self) -> None:
        super().__init__("forbidden", "that is not the join code; check it with the host")


def open_joining(service: Service, *, renew: bool = False) -> str:
    """Let teams join, and give the code. One that is in use stays, unless it is renewed."""
    with service.writing() as tx:
        if tx.competition.join_code and not renew:
            return tx.competition.join_code
        # 39 bits: at a thousand guesses a second, finding it takes ten years on average.
        drawn = new_token(8)
        code = f"{drawn[:4]}-{drawn[4:]}"
        tx.sql.execute(update(schema.competition).values(join_code=code))
        tx.record(Act.JOIN_CODE_CHANGED, detail="new code")
    return code


def close_joining(service: Service) -> None:
    with service.writing() as tx:
        if tx.competition.join_code:
            tx.sql.execute(update(schema.competition).values(join_code=None))
            tx.record(Act.JOIN_CODE_CHANGED, detail="turned off")


def waiting(competition: Competition) -> list[Team]:
    """List the teams that have joined, and that the host has neither approved nor suspended."""
    return [team for team in competition.teams.values() if not (team.approved or team.suspended)]


def approve(service: Service, names: Sequence[str]) -> list[str]:
    """Let teams start private runs, all or none. Gives the names of those that could not yet."""
    with service.writing() as tx:
        teams = dict.fromkeys(tx.competition.team_named(name) for name in names)
        approved = [team for team in teams if not team.approved]
        for team in approved:
            tx.sql.execute(update(schema.teams).filter_by(id=team.id).values(approved=True))
            tx.record(Act.TEAM_CHANGED, team.name, "approved: yes")
    return [team.name for team in approved]


def join(
    service: Service, code: str, name: str, student_names: Sequence[str], seed: str
) -> Credentials:
    """Make a team that may play public runs at once, and private ones when it is approved."""
    # A wrong guess never takes the write lock, for which every player would wait.
    _check_code(service.current(), code)
    name = clean_name(name, "the team's name")
    students = [
        Student(clean_name(text, "a member's name")) for text in student_names if text.strip()
    ]
    if len(students) > MAX_STUDENTS:
        raise RefusedError("invalid", f"a team that joins has at most {MAX_STUDENTS} members")
    with service.writing() as tx:
        _check_code(tx.competition, code)
        if not drawn_from(tx, seed, name):
            if len(waiting(tx.competition)) >= MAX_WAITING:
                raise RefusedError(
                    "too_many",
                    f"{MAX_WAITING} teams are waiting for approval, which is the limit; "
                    "ask the host",
                )
            ids = insert_teams(tx, [free_name(tx, name)], seed, approved=False)
            insert_students(tx, [(ids[name], student) for student in students])
            replace(tx, actor="join page").record(Act.TEAM_JOINED, name)
    return Credentials(name, team_token(seed, name))


def _check_code(competition: Competition, typed: str) -> None:
    if competition.join_code is None or competition.revealed_at:
        raise RefusedError("closed", "teams cannot join by themselves; ask the host for a token")
    if not secrets.compare_digest(_bare(typed), _bare(competition.join_code)):
        raise WrongCodeError


def _bare(code: str) -> bytes:
    return re.sub(r"[\W_]", "", code.lower()).encode()
