"""Marks, by team and by student. They come from private scores, with public ones beside them."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal, get_args

from pydantic_core import to_json

from spice_arena.archive import natural_order
from spice_arena.messages import SPLITS
from spice_arena_server.competition.visibility import HOST
from spice_arena_server.names import name_key
from spice_arena_server.service import Transaction
from spice_arena_server.standings.board import Line
from spice_arena_server.standings.boards import board_for
from spice_arena_server.teams.listing import ListedTeam, list_teams
from spice_arena_server.teams.sheets import Cell, write_csv, write_workbook
from spice_arena_server.teams.students import Student

Format = Literal["csv", "json", "xlsx"]
By = Literal["team", "student"]
FORMATS: tuple[Format, ...] = get_args(Format)


@dataclass(frozen=True)
class TeamMark:
    """A team that finished no private run, or is suspended, has no rank."""

    rank: int | None
    team: str
    private_total: float
    # The total over the number of problems: a mark from 0 to 1.
    private_mean: float
    finished: int
    public_total: float
    public_rank: int | None
    # By problem. One that the team has not finished is left out, and counts 0.
    private: dict[str, float]
    public: dict[str, float]
    students: list[Student]
    remarks: list[str]


@dataclass(frozen=True)
class Marks:
    title: str
    revealed_at: datetime | None
    # The problems that private totals are summed over.
    problems: list[str]
    teams: list[TeamMark]
    # The private mean of each baseline: a fixed line to grade against.
    baselines: dict[str, float]

    def by_student(self) -> list[tuple[Student, TeamMark]]:
        """List the students by name. A team with none stands for itself, so no mark is lost."""
        pairs = [
            (student, mark) for mark in self.teams for student in mark.students or [Student("")]
        ]
        return sorted(pairs, key=lambda pair: natural_order(name_key(pair[0].name or pair[1].team)))


def marks_of(tx: Transaction) -> Marks:
    """Mark every team, those that never played too. This is for the host alone."""
    boards = {split: board_for(tx, HOST, split) for split in SPLITS}
    lines = {
        split: {line.tally.team.id: line for line in board.lines} for split, board in boards.items()
    }
    problems = [problem.id for problem in boards["private"].counted]
    teams = [
        _mark(team, lines["private"].get(team.id), lines["public"].get(team.id), problems)
        for team in list_teams(tx)
    ]
    teams.sort(key=lambda mark: (mark.rank is None, mark.rank or 0))
    baselines = {
        line.tally.team.name: line.tally.total / max(len(problems), 1)
        for line in boards["private"].lines
        if line.tally.team.baseline
    }
    competition = tx.competition
    return Marks(competition.settings.title, competition.revealed_at, problems, teams, baselines)


def export(marks: Marks, kind: Format, by: By = "team", *, semicolons: bool = False) -> bytes:
    """Write the marks as a file. A workbook has a sheet by team and a sheet by student."""
    if kind == "xlsx":
        return write_workbook({f"By {each}": _rows(marks, each) for each in get_args(By)})
    if kind == "csv":
        return write_csv(_rows(marks, by), semicolons=semicolons)
    return to_json(document(marks, by), indent=2) + b"\n"


def document(marks: Marks, by: By = "team") -> dict[str, object]:
    """Give what the JSON export holds."""
    whole = asdict(marks)
    if by == "student":
        del whole["teams"]
        whole["students"] = [
            asdict(student) | {key: value for key, value in vars(mark).items() if key != "students"}
            for student, mark in marks.by_student()
        ]
    return whole


def _mark(
    team: ListedTeam, private: Line | None, public: Line | None, problems: list[str]
) -> TeamMark:
    def scores(line: Line | None) -> dict[str, float]:
        best = line.tally.best if line else {}
        return {problem: best[problem].score for problem in problems if problem in best}

    total = private.tally.total if private else 0.0
    return TeamMark(
        rank=private.rank if private else None,
        team=team.name,
        private_total=total,
        private_mean=total / max(len(problems), 1),
        finished=len(scores(private)),
        public_total=public.tally.total if public else 0.0,
        public_rank=public.rank if public else None,
        private=scores(private),
        public=scores(public),
        students=team.students,
        remarks=team.remarks,
    )


def _rows(marks: Marks, by: By) -> list[list[Cell]]:
    header: list[Cell] = [
        *("rank", "team", "private total", "private mean", "finished", "problems"),
        *("public total", "public rank"),
        *(f"{split} {problem}" for problem in marks.problems for split in ("private", "public")),
        "remarks",
    ]

    def cells(mark: TeamMark) -> list[Cell]:
        return [
            *(mark.rank, mark.team, mark.private_total, mark.private_mean),
            *(mark.finished, len(marks.problems), mark.public_total, mark.public_rank),
            *(by_id.get(key) for key in marks.problems for by_id in (mark.private, mark.public)),
            ", ".join(mark.remarks),
        ]

    if by == "team":
        rows = [[*cells(m), "; ".join(student.name for student in m.students)] for m in marks.teams]
        return [[*header, "students"], *rows]
    rows = [[s.name, s.email, s.number, *cells(mark)] for s, mark in marks.by_student()]
    return [["student", "email", "student number", *header], *rows]
