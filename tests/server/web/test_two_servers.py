"""Two processes on one database, with nothing between them but that database."""

import itertools
import json

import psutil
import pytest

from spice_arena import Arena
from spice_arena_server.problems.store import save_problems
from spice_arena_server.teams.accounts import add_team, rotate_host_token
from spice_arena_server.teams.tokens import new_seed
from tests.support.databases import POSTGRES
from tests.support.pages import Visitor
from tests.support.problems import expected_score, make_draft
from tests.support.servers import ServerProcess, wait_until
from tests.support.teams import RIVAL_RANKINGS, Team, code_of, exchange, race

DRAFT = make_draft()


@pytest.fixture(scope="module")
def servers(module_service, tmp_path_factory):
    save_problems(module_service, [DRAFT])
    log = tmp_path_factory.mktemp("logs") / "server.log"
    both = [ServerProcess(module_service, log) for _ in range(2)]
    yield both
    for server in both:
        server.stop()


@pytest.fixture
def sides(servers, module_service, request, cleanup):
    """One team, as it talks to each server."""
    token = add_team(module_service, request.node.name).token
    both = [Team(server.url, token) for server in servers]
    for side in both:
        cleanup.callback(side.http.close)
    return both


def test_a_run_alternates_between_the_servers(sides):
    step = run = sides[0].start()
    for side in itertools.islice(itertools.cycle(sides[::-1]), run["total"]):
        step = side.answer(run, step["position"], [step["prefix"][-1]])
    assert step["score"] == pytest.approx(expected_score(DRAFT, lambda prefix: prefix[-1:]))


@pytest.mark.parametrize("answered", [0, 2, 5])
def test_a_race_for_one_position_has_one_winner(sides, answered):
    run = sides[0].start()
    for side, position in itertools.product(sides, range(1, answered + 1)):
        side.answer(run, position)
    replies = race(lambda n: sides[n % 2].answer(run, answered + 1, RIVAL_RANKINGS[n]), range(16))
    assert sorted(map(str, map(code_of, replies))) == ["None", *["already_answered"] * 15]


def test_a_race_for_the_private_run_makes_one(sides):
    replies = race(lambda n: sides[n % 2].start(split="private", name=str(n)), range(16))
    assert len({reply["id"] for reply in replies}) == len(sides[0].runs()) == 1


def test_a_run_finished_on_one_reaches_a_board_open_on_the_other(sides, request):
    with Visitor(sides[1].url) as visitor, visitor.events() as panels:
        next(panels)
        score = sides[0].play(sides[0].start(), lambda prefix: [5, 3])["score"]
        assert any(f"{score:.4f}" in panel and request.node.name in panel for panel in panels)


def test_the_hosts_acts_on_one_reach_the_other(service, draft, start_process, new_team):
    first, second = start_process(), start_process()
    otters, herons = new_team(second), new_team(second, "Herons")
    secret = otters.play(otters.start(split="private"))
    run = herons.start()

    with Visitor(first.url) as console, herons.socket(run) as socket:
        console.sign_in(rotate_host_token(service))
        json.loads(socket.recv(60))
        assert exchange(socket, 1)["position"] == 2

        def act(path, **fields):
            assert console.send_form(path, page="/host/settings", **fields).status_code < 400

        act(f"/host/teams/{service.current().team_named('Herons').id}/token", seed=new_seed())
        assert code_of(exchange(socket, 2)) == "bad_token"

        act("/host/problems/generate", kind="reactive", id="fresh")
        wait_until(lambda: otters.http.get("/api/v1/problems/fresh").is_success)
        assert otters.answer(otters.start("fresh"), 1)["position"] == 2

        assert secret["score"] is None
        act("/host/reveal", sure="on")
        assert otters.runs()[0]["score"] == pytest.approx(
            expected_score(draft, lambda prefix: [0, 1, 2], "private")
        )
        assert code_of(otters.answer(otters.runs()[1], 2)) == "closed"


@pytest.mark.skipif(not POSTGRES, reason="SPICE_TEST_POSTGRES does not name a PostgreSQL")
def test_workers_share_one_port_and_stop_together(draft, start_process, new_team):
    server = start_process("--workers", "2")
    team = new_team(server)
    wait_until(lambda: len(psutil.Process(server.process.pid).children()) >= 2)
    workers = psutil.Process(server.process.pid).children()
    runs = race(lambda n: Arena(server.url, team.token).play("p", "trigram"), range(4))
    assert len({run.id for run in runs}) == 4
    assert len({run.score for run in runs}) == 1
    server.stop()
    assert psutil.wait_procs(workers, 30)[1] == []


@pytest.mark.skipif(POSTGRES is not None, reason="the database under test is PostgreSQL")
def test_workers_are_refused_on_sqlite_with_the_reason(spice_server):
    refused = spice_server("serve", "--workers", "2", "--port", "0")
    assert refused.returncode == 1
    assert "needs PostgreSQL: SQLite takes one writer" in refused.stderr
