import asyncio

import pytest

from spice_arena_server.competition.acts import change_settings
from spice_arena_server.competition.visibility import VISITOR
from spice_arena_server.runs.revealing import reveal
from spice_arena_server.teams.accounts import rotate_host_token, rotate_token
from spice_arena_server.web.pages import panels
from spice_arena_server.web.pages.live import Hub, Watcher
from spice_arena_server.web.pages.urls import Urls
from tests.support.pages import Document
from tests.support.season import add_problems, fill_season, finish_run
from tests.support.servers import wait_until


def until(stream, words):
    return next(panel for panel in stream if words in Document(panel).text)


def test_a_run_finished_elsewhere_is_pushed_as_a_small_change_rendered_once(
    service, visit, monkeypatch
):
    add_problems(service, 5, 20)
    fill_season(service, 20, 100)
    first, second, drawn, draw = visit(), visit("Herons"), [], panels._draw
    monkeypatch.setattr(panels, "_draw", lambda *given: drawn.append(1) or draw(*given))
    with first.events() as one, second.events() as two:
        assert "Otters" not in next(one) + next(two)
        finish_run(service, "Otters", "1")
        pushed = next(one)
        assert "Otters" in pushed
        assert pushed == next(two)
    assert pushed in first.get("/").text
    assert first.sizes[1] < first.sizes[0] / 4
    assert len(drawn) == 2


def test_the_projector_follows_a_run_in_progress(draft, team, tokens, visit):
    with visit().events(view="projector") as stream:
        until(stream, "Nobody at the moment")
        run = team.play(team.start(), steps=2)
        next(panel for panel in stream if Document(panel).all("progress", value="2", max="6"))
        team.play(run)
        assert "Lynxes" in until(stream, "Nobody at the moment")


@pytest.fixture
def team(server, new_team):
    return new_team(server, "Lynxes")


def test_an_open_board_freezes_on_time_and_turns_private_at_the_reveal(
    service, clock, draft, visit
):
    change_settings(service, freeze_at="2027-03-01 09:30")
    finish_run(service, "Otters", "p", "private")
    with visit().events() as stream:
        until(stream, "Public leaderboard")
        clock.advance(minutes=30)
        until(stream, "froze at 2027-03-01 09:30 UTC")
        reveal(service)
        assert "Otters" in until(stream, "Private leaderboard")


@pytest.mark.parametrize(
    ("who", "withdraw"),
    [
        (None, lambda service: change_settings(service, board_needs_sign_in=True)),
        ("Otters", lambda service: rotate_token(service, "Otters")),
        ("host", rotate_host_token),
    ],
)
def test_a_stream_ends_when_access_is_withdrawn(service, draft, visit, who, withdraw):
    with visit(who).events() as stream:
        next(stream)
        withdraw(service)
        finish_run(service, "Herons", "p")
        assert list(stream) == []


def test_the_server_stops_looking_when_nobody_watches_and_ends_streams_when_it_stops(server, visit):
    with visit().events() as stream:
        next(stream)
    wait_until(server.app.state.hub._task.done)
    with visit().events() as stream:
        next(stream)
        server.stop()
        assert list(stream) == []


def test_a_viewer_who_falls_behind_holds_up_nobody_and_skips_to_the_latest(service, draft, tokens):
    topic = panels.Topic(Urls(""), "board", "public", None, for_host=False)

    async def watch():
        hub = Hub(service, asyncio.Event())
        quick, slow = (hub.stream(Watcher(topic, "", VISITOR, "", -1)) for _ in range(2))
        for stream in (quick, slow, quick, slow):
            await anext(stream)
        for team in ("Otters", "Herons"):
            finish_run(service, team, "p")
            assert team.encode() in await anext(quick)
        event = await anext(slow)
        assert all(word in event for word in (b"Otters", b"Herons", b"Public leaderboard"))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(slow), 0.1)

    asyncio.run(watch())
