import pytest

from spice_arena.errors import RefusedError
from spice_arena_server.runs.revealing import reveal
from spice_arena_server.teams import joining
from spice_arena_server.teams.accounts import change_team
from spice_arena_server.teams.tokens import new_seed


def join(service, code, name="Otters", seed=None):
    return joining.join(service, code, name, ["A", "", "B"], seed or new_seed())


def test_only_the_code_in_use_lets_a_team_join(service):
    with pytest.raises(RefusedError, match="cannot join"):
        join(service, "")
    old = joining.open_joining(service)
    assert joining.open_joining(service) == old
    new = joining.open_joining(service, renew=True)
    for wrong in (old, "", "é"):
        with pytest.raises(joining.WrongCodeError):
            join(service, wrong)
    assert join(service, f" {new.upper().replace('-', ' ')} ").name == "Otters"
    joining.close_joining(service)
    with pytest.raises(RefusedError, match="cannot join"):
        join(service, new, "Herons")


def test_the_reveal_ends_joining(service):
    code = joining.open_joining(service)
    reveal(service)
    with pytest.raises(RefusedError, match="cannot join"):
        join(service, code)


def test_a_form_sent_twice_gives_the_same_token_but_another_cannot_take_the_name(service):
    code, seed = joining.open_joining(service), new_seed()
    assert join(service, code, seed=seed) == join(service, code, seed=seed)
    with pytest.raises(RefusedError, match="already a team"):
        join(service, code, "OTTERS")


def test_only_so_many_teams_can_wait_and_suspending_one_makes_room(service, monkeypatch):
    monkeypatch.setattr(joining, "MAX_WAITING", 1)
    code = joining.open_joining(service)
    join(service, code)
    with pytest.raises(RefusedError, match="waiting for approval"):
        join(service, code, "Herons")
    change_team(service, "Otters", suspended=True)
    join(service, code, "Herons")
    assert [team.name for team in joining.waiting(service.current())] == ["Herons"]
