"""New tokens on their way to the students: as CSV, and as slips to print and cut."""

from dataclasses import dataclass
from importlib.resources import files

import segno
from jinja2 import Environment

from spice_arena_server.service import Transaction
from spice_arena_server.teams.accounts import drawn_from, team_token
from spice_arena_server.teams.sheets import Cell, write_csv
from spice_arena_server.teams.students import Student, students_by_team


@dataclass(frozen=True)
class Handout:
    team: str
    token: str
    students: list[Student]

    @property
    def recipients(self) -> list[Student]:
        """Who gets a copy: each student, or else the team as a whole."""
        return self.students or [Student("")]


def handouts(tx: Transaction, seed: str) -> list[Handout]:
    """List the teams whose tokens were drawn from ``seed``."""
    students = students_by_team(tx)
    return [
        Handout(team.name, team_token(seed, team.name), students[team.id])
        for team in tx.competition.teams.values()
        if not team.baseline and drawn_from(tx, seed, team.name)
    ]


def tokens_csv(given: list[Handout]) -> bytes:
    """Write a row per student, ready for a mail merge."""
    header: list[Cell] = ["team", "token", "student", "email", "student number"]
    rows: list[list[Cell]] = [
        [handout.team, handout.token, student.name, student.email, student.number]
        for handout in given
        for student in handout.recipients
    ]
    return write_csv([header, *rows])


def slips_html(given: list[Handout], title: str, address: str | None) -> str:
    """Write a page that needs no other file, with a slip per student."""
    source = files(__package__).joinpath("slips.html").read_text(encoding="utf-8")
    code = segno.make_qr(address).svg_inline(omitsize=True, border=0) if address else None
    return (
        Environment(autoescape=True)
        .from_string(source)
        .render(handouts=given, title=title, address=address, code=code)
    )
