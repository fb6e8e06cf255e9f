"""Students, and telling whether two records are of the same one."""

from collections import defaultdict
from dataclasses import asdict, astuple, dataclass
from typing import Generic, TypeVar

from sqlalchemy import delete, insert, select

from spice_arena.errors import RefusedError
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.state import Team
from spice_arena_server.names import name_key
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.schema import students

T = TypeVar("T")


@dataclass(frozen=True)
class Student:
    """What is not known of a student is empty."""

    name: str
    email: str = ""
    number: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.name, self.email, self.number)))


@dataclass(frozen=True)
class Member:
    """A stored student."""

    id: int
    team_id: int
    student: Student


class Register(Generic[T]):
    """Finds what was filed under a student: by number, else by email, else by name."""

    def __init__(self) -> None:
        self._by_number: dict[str, T] = {}
        self._by_email: dict[str, T] = {}
        # Namesakes are filed by what is known of them, so that a search never walks through them.
        self._by_name: dict[tuple[str, bool, bool], T] = {}

    def add(self, student: Student, value: T) -> None:
        name, email, number = _keys(student)
        if number:
            self._by_number.setdefault(number, value)
        if email:
            self._by_email.setdefault(email, value)
        self._by_name.setdefault((name, bool(email), bool(number)), value)

    def find(self, student: Student) -> T | None:
        name, email, number = _keys(student)
        # A namesake with another email or another number is someone else.
        by_name = (
            self._by_name.get((name, has_email, has_number))
            for has_email in {False, not email}
            for has_number in {False, not number}
        )
        found = (self._by_number.get(number), self._by_email.get(email), *by_name)
        return next((value for value in found if value is not None), None)


def members(tx: Transaction) -> list[Member]:
    """List every student, in the order in which they were added."""
    return [
        Member(row.id, row.team_id, Student(row.name, row.email, row.number))
        for row in tx.sql.execute(select(students).order_by(students.c.id))
    ]


def students_by_team(tx: Transaction) -> defaultdict[int, list[Student]]:
    by_team = defaultdict(list)
    for member in members(tx):
        by_team[member.team_id].append(member.student)
    return by_team


def insert_students(tx: Transaction, placed: list[tuple[int, Student]]) -> None:
    """Put students in the teams of the given ids."""
    if placed:
        rows = [asdict(student) | {"team_id": team_id} for team_id, student in placed]
        tx.sql.execute(insert(students), rows)


def differs(listed: Student, stored: Student) -> bool:
    """Tell whether a roster says something of a student that is not what is stored."""
    return any(new and new != old for new, old in zip(_keys(listed), _keys(stored), strict=True))


def member_called(tx: Transaction, team: Team, text: str) -> Member:
    """Find one student of a team by name, email or number."""
    wanted = name_key(text)
    found = [
        member
        for member in members(tx)
        if member.team_id == team.id and wanted in map(name_key, astuple(member.student))
    ]
    if not (found and wanted):
        raise RefusedError("not_found", f"{team.name} has no student {text!r}")
    if len(found) > 1:
        raise RefusedError(
            "conflict", f"{team.name} has several of {text!r}; give an email or number"
        )
    return found[0]


def drop_student(service: Service, member_id: int) -> Student:
    """Take a student out of a team, and so out of the marks. The team keeps its token and runs."""
    with service.writing() as tx:
        member = next((member for member in members(tx) if member.id == member_id), None)
        if member is None:
            raise RefusedError("not_found", "that student is in no team")
        tx.sql.execute(delete(students).filter_by(id=member.id))
        team = tx.competition.teams[member.team_id]
        tx.record(Act.TEAM_CHANGED, team.name, f"dropped {member.student.name}")
    return member.student


def _keys(student: Student) -> tuple[str, str, str]:
    # A spreadsheet drops a number's leading zeros, so they tell nobody apart.
    number = name_key(student.number)
    return name_key(student.name), name_key(student.email), number.lstrip("0") or number
