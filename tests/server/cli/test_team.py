import csv
from pathlib import Path

import pytest

from spice_arena.errors import RefusedError
from spice_arena_server.teams.joining import join
from spice_arena_server.teams.tokens import authenticate, new_seed, viewer_of
from tests.support.pages import Document
from tests.support.season import HOSTILE_NAMES, finish_run

ROSTER = Path(__file__).parents[3] / "fixtures" / "samples" / "roster.csv"


def holder(service, token):
    return authenticate(service.current(), token).name


def test_import_prints_and_saves_the_same_tokens_once(command, service):
    assert "Hérons" in command("team", "import", ROSTER, "--dry-run").out
    assert not service.current().teams
    command("settings", "set", "address=http://10.0.0.5:8000")
    made = command("team", "import", ROSTER, "--csv", "t.csv", "--slips", "s.html", "--json").json()
    tokens = {team["name"]: team["token"] for team in made}
    assert [holder(service, token) for token in tokens.values()] == ["Otters", "Hérons", "Lynxes"]
    rows = list(csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines()))
    assert [row["token"] for row in rows] == [token for token in tokens.values() for _ in "ab"]
    slips = Document(Path("s.html").read_text("utf-8"))
    assert len(slips.all("article")) == len(slips.all("svg")) == 6
    assert slips.text.replace(" ", "").count(tokens["Otters"]) == 2
    assert command("team", "import", ROSTER, "--json").json() == []


def test_no_team_is_made_if_a_row_is_wrong_or_its_token_could_not_be_saved(command, service):
    Path("bad.csv").write_text("Name,Email\nA,a@x\n,b@x\n")
    assert "bad.csv, row 3" in command("team", "import", "bad.csv", status=1).err
    assert "exists" in command("team", "import", ROSTER, "--csv", "bad.csv", status=1).err
    assert "No such" in command("team", "import", ROSTER, "--slips", "no/s.html", status=1).err
    assert "No such" in command("team", "import", "missing.csv", status=1).err
    assert not service.current().teams


def test_a_team_is_renamed_suspended_and_given_time_and_a_new_token(command, service):
    old = command("team", "add", "Otters", "--json").json()["token"]
    assert "already" in command("team", "add", "otters", status=1).err
    command("team", "rename", "otters", "Herons")
    command("team", "extra-time", "Herons", 15)
    command("team", "suspend", "Herons")
    assert "suspended, 15 extra minutes" in command("team", "list").out
    command("team", "reinstate", "Herons")
    assert holder(service, old) == "Herons"
    command("team", "rotate", "--all", typed="n\n", status=1)
    [new] = command("team", "rotate", "Herons", "--json").json()
    assert holder(service, new["token"]) == "Herons"
    with pytest.raises(RefusedError, match="no team has this token"):
        holder(service, old)


def test_only_a_team_with_no_runs_can_be_removed(command, service, draft):
    command("team", "import", ROSTER)
    finish_run(service, "Otters", "p")
    assert "has runs" in command("team", "remove", "Otters", "--yes", status=1).err
    command("team", "remove", "Lynxes", "--yes")
    assert [t["name"] for t in command("team", "list", "--json").json()] == ["Hérons", "Otters"]


def test_teams_join_by_code_and_are_approved(command, service):
    code = command("join-code", "on", "--json").json()["code"]
    assert code in command("join-code", "show").out
    join(service, code, "Otters", [], new_seed())
    assert "waiting for approval" in command("team", "list").out
    command("team", "approve", "Otters", "Nobody", status=1)
    assert command("team", "approve", "--all").out == "Approved Otters.\n"
    command("join-code", "off")
    assert service.current().join_code is None


def test_a_new_host_token_ends_the_old_one(command, service):
    old, new = (command("host-token", "--json").json()["token"] for _ in "ab")
    assert viewer_of(service.current(), new).host
    with pytest.raises(RefusedError):
        viewer_of(service.current(), old)


def test_names_stay_text_in_the_terminal(command, service, draft):
    names = [*HOSTILE_NAMES, "[bold red]x[/] :smile:"]
    for name in names:
        assert name in command("team", "add", name).out
        finish_run(service, name, "p", "private")
    for words in ("team list", "runs list", "results show", "audit", "team rotate --all --yes"):
        printed = command(*words.split()).out
        assert [name for name in names if name not in printed] == [], words
    assert "\x1b" not in command("team", "add", "\x1b[2J", status=1).err


def test_a_student_is_corrected_by_dropping_and_importing_again(command, service):
    command("team", "import", ROSTER)
    Path("new.csv").write_text(ROSTER.read_text("utf-8").replace("One", "Uno"), "utf-8")
    said = command("team", "import", "new.csv")
    assert "Row 2: this student stays as Student One" in said.out + said.err
    assert "several" in command("team", "drop", "Lynxes", "student five", status=1).err
    assert "no student" in command("team", "drop", "Lynxes", "Student One", status=1).err
    command("team", "drop", "otters", "0027001")
    assert command("team", "import", "new.csv", "--json").json() == []
    teams = {team["name"]: team["students"] for team in command("team", "list", "--json").json()}
    assert [student["name"] for student in teams["Otters"]] == ["Student Two", "Student Uno"]
