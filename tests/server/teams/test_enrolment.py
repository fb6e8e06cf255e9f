import pytest

from spice_arena_server.teams import enrolment
from spice_arena_server.teams.accounts import add_team, change_team
from spice_arena_server.teams.handouts import handouts
from spice_arena_server.teams.listing import list_teams
from spice_arena_server.teams.roster import read_roster
from spice_arena_server.teams.tokens import authenticate, new_seed
from tests.support.teams import race

CLASS = "Name,Team\nA,Otters\nB,otters\nC,Herons\n"


def enrol(service, text, **options):
    """Import, and give the tokens that come out."""
    seed = new_seed()
    enrolment.import_roster(service, read_roster(text.encode(), "list"), seed, **options)
    with service.reading() as tx:
        return {handout.team: handout.token for handout in handouts(tx, seed)}


def teams(service):
    with service.reading() as tx:
        return {team.name: [student.name for student in team.students] for team in list_teams(tx)}


def test_importing_again_adds_only_what_is_new_and_keeps_the_tokens(service):
    tokens = enrol(service, CLASS)
    revision = service.current().revision
    assert enrol(service, CLASS) == {}
    assert service.current().revision == revision
    assert list(enrol(service, CLASS + "D,HERONS\nE,Lynxes\n")) == ["Lynxes"]
    assert teams(service) == {"Otters": ["A", "B"], "Herons": ["C", "D"], "Lynxes": ["E"]}
    for name in ("Otters", "Herons"):
        assert authenticate(service.current(), tokens[name]).name == name


def test_a_renamed_team_is_known_by_its_students(service):
    enrol(service, CLASS)
    change_team(service, "Otters", new_name="Sea otters")
    assert enrol(service, CLASS + "D,Otters\n") == {}
    assert teams(service)["Sea otters"] == ["A", "B", "D"]


def test_a_student_changes_team_only_when_the_host_says_so(service):
    enrol(service, CLASS)
    moved = CLASS.replace("B,otters", "B,Herons")
    enrol(service, moved)
    assert teams(service) == {"Otters": ["A", "B"], "Herons": ["C"]}
    enrol(service, moved, move=True)
    assert teams(service) == {"Otters": ["A"], "Herons": ["B", "C"]}


def test_namesakes_who_play_alone_get_teams_of_their_own(service):
    twins = "Name,Email\nA,one@x\nA,two@x\n"
    assert list(enrol(service, twins)) == ["A", "A (2)"]
    assert enrol(service, twins) == {}


def test_a_roster_fills_a_team_that_the_host_made_before(service):
    add_team(service, "Otters")
    assert list(enrol(service, CLASS)) == ["Herons"]
    assert teams(service)["Otters"] == ["A", "B"]


def test_an_import_that_fails_half_way_leaves_nothing(service, monkeypatch):
    monkeypatch.setattr(enrolment, "insert_students", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        enrol(service, CLASS)
    assert teams(service) == {}


def test_imports_that_race_make_each_team_once(service):
    given = race(lambda _: enrol(service, CLASS), range(4))
    assert sorted(map(len, given)) == [0, 0, 0, 2]
    assert teams(service) == {"Otters": ["A", "B"], "Herons": ["C"]}
