import csv
import io
import json

import openpyxl
import pytest

from spice_arena_server.competition.acts import change_problem, change_settings
from spice_arena_server.runs.voiding import void_run
from spice_arena_server.standings.marks import export, marks_of
from spice_arena_server.teams.accounts import change_team
from spice_arena_server.teams.enrolment import import_roster
from spice_arena_server.teams.roster import read_roster
from spice_arena_server.teams.tokens import new_seed
from tests.support.season import HOSTILE_NAMES, add_problems, add_teams, finish_run

ROSTER = b"Name,Team,ID\nC,Otters,007\nA,Otters,008\nB,Herons,009\nD,Absent,010\n"


@pytest.fixture
def runs(service):
    """The Herons lead in public and the Otters in private."""
    add_problems(service, 2, size=40)
    import_roster(service, read_roster(ROSTER, "list"), new_seed())
    finish_run(service, "trigram", "1", "private", baseline=True, skill=1)
    return [
        finish_run(service, "Herons", "1", skill=1),
        finish_run(service, "Herons", "1", "private", skill=0.5),
        finish_run(service, "Otters", "1", "private", skill=1),
        finish_run(service, "Otters", "2", "private", skill=1),
    ]


def marks(service):
    with service.reading() as tx:
        return marks_of(tx)


def table(service, by, delimiter=","):
    data = export(marks(service), "csv", by, semicolons=delimiter == ";")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig")), delimiter=delimiter))


def test_marks_are_private_totals_and_every_team_has_one(service, runs):
    change_settings(service, freeze_at="2020-01-01 00:00")
    half = runs[1].score
    found = [
        (m.rank, m.team, m.private_total, m.private_mean, m.finished, m.public_total)
        for m in marks(service).teams
    ]
    assert found == [
        (1, "Otters", 2, 1, 2, 0),
        (2, "Herons", half, half / 2, 1, 1),
        (None, "Absent", 0, 0, 0, 0),
    ]


def test_practice_problems_and_void_runs_earn_nothing(service, runs):
    change_problem(service, "2", practice=True)
    void_run(service, runs[2].id, "copied")
    found = marks(service)
    assert found.problems == ["1"]
    assert {m.team: m.private_total for m in found.teams}["Otters"] == 0


def test_a_suspended_team_keeps_its_scores_and_loses_its_rank(service, runs):
    change_team(service, "Otters", suspended=True)
    rows = {row["team"]: row for row in table(service, "team")}
    assert (rows["Otters"]["rank"], rows["Otters"]["remarks"]) == ("", "suspended")
    assert (float(rows["Otters"]["private total"]), rows["Herons"]["rank"]) == (2, "1")


def test_every_format_gives_each_student_the_teams_mark(service, runs):
    wanted = [("A", "008", 2), ("B", "009", runs[1].score), ("C", "007", 2), ("D", "010", 0)]
    keys = "student", "student number", "private total"
    for delimiter, point in (",.", ";,"):
        found = [tuple(row[key] for key in keys) for row in table(service, "student", delimiter)]
        assert found == [(*who, f"{total:.10f}".replace(".", point)) for *who, total in wanted]
    students = json.loads(export(marks(service), "json", "student"))["students"]
    assert [(s["name"], s["number"], s["private_total"]) for s in students] == wanted
    header, *rows = openpyxl.load_workbook(io.BytesIO(export(marks(service), "xlsx")))[
        "By student"
    ].values
    assert [tuple(row[header.index(key)] for key in keys) for row in rows] == wanted


def test_names_stay_text_in_spreadsheets(service):
    formulas = ['=HYPERLINK("x","y")', "+1", "-1", "@SUM(1)"]
    names = {*HOSTILE_NAMES, *formulas, "a;=1+1"}
    add_teams(service, names)
    for delimiter in ",;":
        found = {row["team"] for row in table(service, "team", delimiter)}
        assert found == {"'" * (name in formulas) + name for name in names}
    assert b'"a;=1+1"' in export(marks(service), "csv")
    cells = openpyxl.load_workbook(io.BytesIO(export(marks(service), "xlsx")))["By team"]["B"][1:]
    assert {(cell.value, cell.data_type) for cell in cells} == {(name, "s") for name in names}


def test_the_baselines_give_a_mean_to_grade_against(service, runs):
    assert marks(service).baselines == {"trigram": 0.5}
