"""One team that takes all it can. The others finish their runs meanwhile."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from websockets.frames import Frame, Opcode

from spice_arena import Arena
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.rules import MAX_OPEN_RUNS
from spice_arena_server.runs.turns import MAX_WAITING
from spice_arena_server.web.steps import MAX_SOCKETS_PER_TEAM
from tests.support.problems import expected_score, make_draft
from tests.support.teams import code_of

DRAFT = make_draft(size=100)


@pytest.fixture
def server(service, start_process):
    save_problems(service, [DRAFT])
    return start_process()


@pytest.fixture
def greedy(server, new_team):
    return new_team(server, "Magpies")


@pytest.fixture
def connect(server, greedy, cleanup):
    """Sends a request of the greedy team on a bare socket, which stays open."""

    def send(path, *headers, times=1):
        opened = cleanup.enter_context(socket.create_connection(("127.0.0.1", server.port), 60))
        lines = [f"GET {path} HTTP/1.1", "Host: arena", f"Authorization: Bearer {greedy.token}"]
        opened.sendall("\r\n".join([*lines, *headers, "", ""]).encode() * times)
        return opened

    return send


def open_websocket(connect, run):
    return connect(
        f"/api/v1/runs/{run['id']}/play",
        "Upgrade: websocket",
        "Connection: Upgrade",
        "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
    )


def status_of(opened):
    return int(opened.recv(4096).split()[1])


def check_that_others_play(server, team):
    for transport in ("websocket", "http"):
        arena = Arena(server.url, team.token, transport=transport, patience=0)
        run = arena.play("p", lambda prefix: [0, 1], name=transport)
        assert run.score == pytest.approx(expected_score(DRAFT, lambda prefix: [0, 1]))


def test_a_flood_of_requests_waits_in_its_own_queue(server, team, connect):
    # Each of these is refused, and each socket has more behind it for as long as the test lasts.
    flood = [connect("/api/v1/runs/999", times=50) for _ in range(MAX_WAITING + 100)]
    check_that_others_play(server, team)
    assert {status_of(opened) for opened in flood[-100:]} & {429}
    server.kill()


def test_sockets_past_the_limit_are_refused(server, team, greedy, connect):
    run = greedy.start()
    statuses = [status_of(open_websocket(connect, run)) for _ in range(MAX_SOCKETS_PER_TEAM + 20)]
    assert statuses == [101] * MAX_SOCKETS_PER_TEAM + [429] * 20
    check_that_others_play(server, team)


def test_runs_past_the_limit_are_refused(server, team, greedy):
    with ThreadPoolExecutor(4) as pool:
        started = pool.map(lambda n: greedy.start(name=str(n)), range(MAX_OPEN_RUNS + 20))
        check_that_others_play(server, team)
        codes = [code_of(reply) for reply in started]
    assert (codes.count(None), codes.count("too_many")) == (MAX_OPEN_RUNS, 20)


def test_a_peer_that_never_reads_fills_its_own_buffers(server, team, greedy, connect):
    opened = open_websocket(connect, greedy.start())
    assert status_of(opened) == 101
    answer = json.dumps({"position": 1, "ranking": [0]}).encode()
    frames = Frame(Opcode.TEXT, answer).serialize(mask=True) * 1000
    memory = psutil.Process(server.process.pid).memory_info
    before, blocked = memory().rss, threading.Event()

    def send_without_reading():
        opened.settimeout(1)
        with suppress(TimeoutError):
            for _ in range(200 * 2**20 // len(frames)):
                opened.sendall(frames)
            return
        blocked.set()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(send_without_reading)
        check_that_others_play(server, team)
    assert blocked.is_set()
    assert memory().rss - before < 50 * 2**20
