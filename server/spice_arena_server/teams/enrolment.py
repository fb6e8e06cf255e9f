"""Importing a roster: all of it or none, and only what is new."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from sqlalchemy import update

from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.state import Team
from spice_arena_server.names import MAX_NAME, name_key
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage import schema
from spice_arena_server.teams.accounts import insert_teams
from spice_arena_server.teams.roster import Line, Roster
from spice_arena_server.teams.students import (
    Member,
    Register,
    Student,
    differs,
    insert_students,
    members,
)


@dataclass
class Change:
    """What a roster does to one team. A team with no id is new."""

    name: str
    id: int | None = None
    added: list[Student] = field(default_factory=list)
    moved_in: list[Member] = field(default_factory=list)

    @property
    def students(self) -> list[Student]:
        return self.added + [member.student for member in self.moved_in]


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    notes: list[str]
    # How many students the roster puts in another team than their own, and who stay where they are.
    misplaced: int

    @property
    def new_teams(self) -> list[Change]:
        return [change for change in self.changes if change.id is None]

    @property
    def summary(self) -> str:
        counts = (
            (len(self.new_teams), "new team"),
            (sum(len(change.added) for change in self.changes), "new student"),
            (sum(len(change.moved_in) for change in self.changes), "moved student"),
        )
        said = [f"{n:,} {what}{'s' * (n != 1)}" for n, what in counts if n]
        return ", ".join(said) or "nothing new"


def plan_import(tx: Transaction, roster: Roster, *, move: bool = False) -> Plan:
    """Work out what importing would do. With ``move``, known students change team as it says."""
    return _Planner(tx, roster, move).plan()


def import_roster(service: Service, roster: Roster, seed: str, *, move: bool = False) -> Plan:
    """Import a roster. The tokens of its new teams are drawn from ``seed``."""
    with service.writing() as tx:
        plan = plan_import(tx, roster, move=move)
        ids = insert_teams(tx, [change.name for change in plan.new_teams], seed)
        placed = []
        for change in plan.changes:
            team_id = change.id or ids[change.name]
            placed += [(team_id, student) for student in change.added]
            for member in change.moved_in:
                moving = update(schema.students).filter_by(id=member.id)
                tx.sql.execute(moving.values(team_id=team_id))
        insert_students(tx, placed)
        if plan.changes:
            tx.record(Act.ROSTER_IMPORTED, detail=plan.summary)
    return plan


class _Planner:
    def __init__(self, tx: Transaction, roster: Roster, move: bool) -> None:
        self._roster, self._move = roster, move
        self._teams = tx.competition.teams
        self._by_name = {team.name_key: team for team in self._teams.values() if not team.baseline}
        self._named = {name_key(line.team) for line in roster.lines if line.team}
        self._changes: dict[str, Change] = {}
        self._notes = list(roster.notes)
        self._misplaced = 0

        stored = members(tx)
        self._peopled = {member.team_id for member in stored}
        register: Register[Member] = Register()
        for member in stored:
            register.add(member.student, member)
        # A stored student stands for one row only: a second row that fits is a namesake.
        first_rows: dict[Member, int] = {}
        for line in roster.lines:
            if line.student and (known := register.find(line.student)):
                first_rows.setdefault(known, line.row)
        self._known = {row: member for member, row in first_rows.items()}
        for line in roster.lines:
            if line.student and (known := self._known.get(line.row)):
                self._note_differences(line.row, line.student, known.student)

    def plan(self) -> Plan:
        groups = defaultdict(list)
        for line in self._roster.lines:
            groups[name_key(line.team)].append(line)
        alone = groups.pop("", [])
        renamed = self._renamed(groups)
        for key, lines in groups.items():
            self._place(lines, self._by_name.get(key) or renamed.get(key))
        for line in alone:
            if line.student and line.row not in self._known:
                self._place_alone(line.row, line.student)
        return Plan(list(self._changes.values()), self._notes, self._misplaced)

    def _note_differences(self, row: int, listed: Student, stored: Student) -> None:
        if differs(listed, stored):
            self._notes.append(
                f"Row {row}: this student stays as {stored}. To correct that, drop the student "
                "from the team and import again."
            )

    def _renamed(self, groups: dict[str, list[Line]]) -> dict[str, Team]:
        """Find the roster's teams that are here under another name, by who is in them."""
        stored_as, listed_as = defaultdict(set), defaultdict(set)
        for key, lines in groups.items():
            for member in filter(None, (self._known.get(line.row) for line in lines)):
                stored_as[key].add(member.team_id)
                listed_as[member.team_id].add(key)
        only = {key: self._teams[min(ids)] for key, ids in stored_as.items() if len(ids) == 1}
        return {
            key: team
            for key, team in only.items()
            if team.name_key not in self._named and len(listed_as[team.id]) == 1
        }

    def _place(self, lines: list[Line], team: Team | None) -> None:
        change = Change(team.name, team.id) if team else Change(lines[0].team)
        for line in lines:
            known = self._known.get(line.row)
            if known is None:
                change.added += [line.student] if line.student else []
            elif known.team_id != change.id and self._move:
                change.moved_in.append(known)
            elif known.team_id != change.id:
                self._misplaced += 1
                self._notes.append(
                    f"Row {line.row}: {known.student.name} stays in "
                    f"{self._teams[known.team_id].name}, though the roster says {line.team}."
                )
        if change.students or (team is None and not any(line.student for line in lines)):
            self._changes[name_key(change.name)] = change

    def _place_alone(self, row: int, student: Student) -> None:
        """Name the team after the student. A namesake's gets a number, as boards are public."""
        for number in count(1):
            name = student.name if number == 1 else f"{student.name[: MAX_NAME - 8]} ({number})"
            key = name_key(name)
            team = self._by_name.get(key)
            taken = key in self._changes or key in self._named
            if not taken and (team is None or team.id not in self._peopled):
                break
        if number > 1:
            self._notes.append(f"Row {row}: the name is taken, so this student plays as {name}.")
        self._changes[key] = Change(name, team.id if team else None, [student])
