from datetime import UTC, datetime

from spice_arena_server.competition.acts import change_settings
from spice_arena_server.competition.settings import Settings
from spice_arena_server.teams.enrolment import import_roster
from spice_arena_server.teams.roster import read_roster
from spice_arena_server.teams.tokens import new_seed
from tests.support.pages import Document
from tests.support.season import add_teams, fill_season, finish_run
from tests.support.teams import code_of


def fields(page):
    """What a browser would send of a page's inputs."""
    inputs = [i for i in page.all("input") if i.get("type") != "checkbox" or "checked" in i]
    return {each["name"]: each.get("value", "") for each in inputs if "name" in each}


def test_the_form_sets_every_setting_and_reads_times_in_the_zone(service, host):
    typed = {
        "title": "Lab 3",
        "time_zone": "America/New_York",
        "opens_at": "2027-03-01T09:00",
        "closes_at": "2027-04-01T09:00",
        "grace_minutes": "3",
        "freeze_at": "2027-04-01T08:30",
        "daily_quota": "5",
        "board_needs_sign_in": "yes",
        "show_private_scores": "yes",
        "address": "http://10.0.0.5:8000",
    }
    assert typed.keys() == Settings.model_fields.keys()
    host.post("/host/settings", data=fields(host.read("/host/settings")) | typed)
    settings = service.current().settings
    assert settings.opens_at == datetime(2027, 3, 1, 14, tzinfo=UTC)
    assert settings.closes_at == datetime(2027, 4, 1, 13, tzinfo=UTC)
    shown = fields(host.read("/host/settings"))
    assert typed.items() <= shown.items()
    del shown["show_private_scores"]
    host.post("/host/settings", data=shown)
    assert service.current().settings == settings.changed({"show_private_scores": False})


def test_an_old_tab_undoes_nothing_and_a_refusal_keeps_what_was_typed(service, host):
    old = fields(host.read("/host/settings")) | {"title": "Lab 3"}
    change_settings(service, daily_quota=5)
    refused = Document(host.post("/host/settings", data=old | {"time_zone": "Paris"}).text)
    assert "not a time zone" in refused.text
    host.post("/host/settings", data=fields(refused) | {"time_zone": "UTC"})
    assert service.current().settings == Settings(title="Lab 3", daily_quota=5)


def test_a_roster_changes_nothing_until_it_is_confirmed_and_survives_a_reload(service, host):
    faulty = host.send_form("/host/roster", pasted="Name,Email\nA,a@x\n,b@x")
    assert (faulty.status_code, "row 3" in faulty.text) == (422, True)
    form = fields(Document(host.send_form("/host/roster", pasted="A\nB").text))
    assert not service.current().teams
    first, again = (Document(host.post("/host/roster/import", data=form).text) for _ in "ab")
    assert first.text.partition("New tokens")[2][-400:] == again.text[-400:]
    assert [team.name for team in service.current().teams.values()] == ["A", "B"]
    assert host.send_form("/host/tokens/csv", seed=new_seed()).status_code == 404


def test_the_hosts_changes_to_a_team_take_hold_at_once(service, draft, host, team):
    host.send_form("/host/settings", closes_at="now")
    assert code_of(team.start()) == "closed"
    host.send_form("/host/teams/1", name="Herons", extra_minutes=30)
    run = team.start()
    assert service.current().teams[1].name == "Herons"
    host.send_form("/host/teams/1", suspended="yes")
    assert code_of(team.answer(run, 1)) == "suspended"
    host.send_form("/host/teams/1", suspended="no")
    assert team.answer(run, 1)["position"] == 2
    assert host.send_form("/host/teams/1/remove").status_code == 409
    host.send_form("/host/tokens", seed=new_seed())
    assert code_of(team.answer(run, 2)) == "bad_token"


def test_problems_are_hidden_and_made_practice(service, draft, host, team):
    host.send_form("/host/problems/change", id="p", released="no")
    assert code_of(team.start()) == "not_found"
    host.send_form("/host/problems/change", id="p", released="yes", practice="True")
    assert [problem.practice for problem in service.current().released] == [True]


def test_voiding_needs_a_reason_and_gives_back_the_attempt(draft, host, team):
    run = team.play(team.start(split="private"))
    path = f"/host/runs/{run['id']}/void"
    assert "has seen 6 of the 6 private prefixes" in host.read(path).text
    assert host.send_form(path, reason=" ").status_code == 422
    assert code_of(team.start(split="private")) == "locked"
    host.send_form(path, reason="wrong file")
    assert team.start(split="private")["position"] == 1
    assert "wrong file console" in host.read("/host/audit").text


def test_runs_are_filtered_and_paged(service, draft, host):
    fill_season(service, teams=2, runs=130)

    def ids(**query):
        links = host.read("/host/runs", **query).all("a")
        return [int(link["href"].split("/")[3]) for link in links if link["href"].endswith("void")]

    assert ids() + ids(number=2) == list(range(130, 0, -1))
    assert ids(team="Team 2", state="finished") == list(range(130, 0, -2))
    assert ids(split="private") == []


def test_the_unveiling_holds_no_name_that_is_still_to_come(service, draft, host):
    add_teams(service, ["Gold", "Silver"])
    finish_run(service, "Gold", "p", "private", skill=1)
    finish_run(service, "Silver", "p", "private", skill=0)
    pages = [host.get(f"/host/unveil?step={step}").text for step in range(3)]
    assert [("Silver" in page) + ("Gold" in page) for page in pages] == [0, 1, 2]
    assert "Silver" in pages[1]
    assert host.send_form("/host/reveal").status_code == 422
    assert service.current().revealed_at is None


def test_a_student_is_dropped_from_the_teams_page(service, host):
    import_roster(
        service, read_roster(b"Name,Team\nFirst,Otters\nSecond,Otters\n", "f"), new_seed()
    )
    page = f"/host/teams/{service.current().team_named('Otters').id}"
    first, _ = host.read(page).all("input", name="student")
    host.send_form(f"{page}/drop", page, student=first["value"])
    assert "Dropped First" in host.read(page).text
    text = host.read(page).text
    assert ("First" in text, "Second" in text) == (False, True)
