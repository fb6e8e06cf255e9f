"""kill -9 and SIGTERM, in the middle of play."""

import itertools
import json
import random
import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import pytest
from websockets.exceptions import WebSocketException

from spice_arena import Arena
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.records import find_runs, rankings_of
from spice_arena_server.teams.accounts import add_team
from tests.support.pages import Visitor
from tests.support.problems import expected_score, make_draft
from tests.support.servers import ServerProcess, wait_until
from tests.support.teams import exchange

DRAFTS = {"short": make_draft("short", size=3), "long": make_draft("long", size=400)}


def ranker(prefix):
    return [(sum(prefix) + rank) % 6 for rank in range(5)]


class Crowd:
    """Teams that play run after run until the server goes, and note what it acknowledged."""

    def __init__(self, server, new_team):
        self.teams = [new_team(server, f"Team {n}") for n in range(6)]
        self.acknowledged = {}
        self.sending_a_last_ranking = threading.Event()
        self._names = itertools.count()

    def play_until(self, end):
        before = len(self.acknowledged)
        with ThreadPoolExecutor(len(self.teams)) as pool:
            playing = pool.map(self._play, self.teams, itertools.cycle(DRAFTS))
            try:
                wait_until(lambda: len(self.acknowledged) > before + 100)
            finally:
                end()
            list(playing)

    def lost(self, service):
        with service.reading() as tx:
            stored = {
                (run.id, position): ranking
                for run in find_runs(tx)
                for position, ranking in enumerate(rankings_of(tx, run).tolist(), 1)
            }
        return [key for key, ranking in self.acknowledged.items() if stored.get(key) != ranking]

    def _play(self, team, problem):
        with suppress(OSError, httpx2.TransportError, WebSocketException):
            while True:
                run = team.start(problem, name=f"run {next(self._names)}")
                with team.socket(run) as socket:
                    self._answer_all(run, socket)

    def _answer_all(self, run, socket):
        step = json.loads(socket.recv(60))
        while step.get("prefix") is not None:
            position, ranking = step["position"], ranker(step["prefix"])
            if position == run["total"]:
                self.sending_a_last_ranking.set()
            step = exchange(socket, position, ranking)
            if "error" not in step:
                self.acknowledged[run["id"], position] = ranking


@pytest.fixture(autouse=True)
def problems(service):
    save_problems(service, list(DRAFTS.values()))


def test_kill_9_loses_no_acknowledged_ranking_and_leaves_no_run_stuck(
    service, start_process, new_team
):
    server, chance = start_process(), random.Random(2016)
    crowd = Crowd(server, new_team)

    def kill_at_random():
        time.sleep(chance.uniform(0, 0.2))
        server.kill()

    def kill_on_a_last_ranking():
        crowd.sending_a_last_ranking.clear()
        assert crowd.sending_a_last_ranking.wait(60)
        time.sleep(chance.uniform(0, 0.005))
        server.kill()

    for kill in [kill_at_random, kill_on_a_last_ranking] * 3:
        crowd.play_until(kill)
        assert crowd.lost(service) == []
        server.start()

    for team in crowd.teams:
        for run in team.runs():
            score = team.play(run, ranker)["score"]
            assert score == pytest.approx(expected_score(DRAFTS[run["problem"]], ranker))


def test_the_same_check_catches_a_server_that_replies_before_it_writes(
    service, start_process, new_team
):
    server = start_process(command=("-m", "tests.support.careless_server"))
    crowd = Crowd(server, new_team)
    for _ in range(10):
        crowd.play_until(server.kill)
        if crowd.lost(service):
            return
        server.start()
    pytest.fail("ten kills of a careless server showed no loss")


def test_after_sigterm_the_sqlite_file_stands_alone(new_competition, tmp_path):
    service = new_competition(postgres=None)
    save_problems(service, [DRAFTS["short"]])
    token = add_team(service, "Otters").token
    service.database.close()
    server = ServerProcess(service, tmp_path / "server.log")
    try:
        Arena(server.url, token).play("short", ranker)
    finally:
        server.stop()
    copy = shutil.copy(service.database.url.database, tmp_path)
    with closing(sqlite3.connect(copy)) as connection:
        assert connection.execute("SELECT state FROM runs").fetchall() == [("finished",)]


def test_sigterm_drains_and_exits_with_boards_open(service, start_process, new_team):
    server = start_process()
    crowd = Crowd(server, new_team)
    with Visitor(server.url) as visitor, visitor.events() as panels:
        next(panels)
        crowd.play_until(server.stop)
        # A stream that was cut, and not ended, raises here.
        list(panels)
    assert crowd.lost(service) == []
    # uvicorn logs an error when it gives up waiting for a connection.
    assert "ERROR" not in server.log.read_text()
