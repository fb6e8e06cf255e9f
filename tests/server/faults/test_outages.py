"""A database that is locked, full or away: players are told to try again, and then play on."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest

from spice_arena import Arena
from spice_arena_server.problems.store import save_problems
from spice_arena_server.teams.accounts import add_team
from tests.support.databases import new_service
from tests.support.postgres import PG_CTL, new_cluster
from tests.support.problems import expected_score, make_draft
from tests.support.servers import ServerProcess, wait_until
from tests.support.teams import Team, code_of

DRAFT = make_draft(size=20)


def ranker(prefix):
    return [(prefix[-1] + 1) % 6, prefix[-1]]


@pytest.fixture
def survives(tmp_path, cleanup):
    """Has our client play through an outage, and gives the server's log."""

    def check(service, outage):
        save_problems(service, [DRAFT])
        server = ServerProcess(service, tmp_path / "server.log")
        cleanup.callback(server.stop)
        team = Team(server.url, add_team(service, "Otters").token)
        cleanup.callback(team.http.close)
        by_hand = team.play(team.start(name="by hand"), ranker, steps=3)
        asked, begun = [], []

        def model(prefix):
            asked.append(prefix)
            if len(asked) == 10:
                wait_until(lambda: begun)
            return ranker(prefix)

        with ThreadPoolExecutor(1) as pool:
            playing = pool.submit(Arena(server.url, team.token, patience=120).play, "p", model)
            wait_until(lambda: len(asked) == 10)
            with outage(server):
                begun.append(True)
                wait_until(lambda: team.http.get("/healthz").status_code == 503)
                refusal = team.answer(by_hand, 4, ranker(by_hand["prefix"]))
                assert code_of(refusal) == "try_again"
                assert len(asked) == 10
            run = playing.result(120)

        wait_until(lambda: team.http.get("/healthz").status_code == 200)
        assert len(asked) == 20
        assert run.score == pytest.approx(expected_score(DRAFT, ranker))
        assert team.play(by_hand, ranker)["score"] == run.score
        server.stop()
        assert "Traceback" not in server.log.read_text()
        return server.log.read_text()

    return check


def test_play_resumes_after_a_write_lock_is_held_for_ten_seconds(service, survives):
    @contextmanager
    def locked(server):
        until = time.monotonic() + 10
        with service.writing():
            yield
            time.sleep(max(until - time.monotonic(), 0))

    assert "lock" in survives(service, locked)


@pytest.mark.skipif(sys.platform != "linux", reason="limits the files of another process")
def test_play_resumes_after_a_full_disk(new_competition, survives):
    import resource

    @contextmanager
    def full(server):
        limit = partial(resource.prlimit, server.process.pid, resource.RLIMIT_FSIZE)
        # The database has long passed this size, and the log has not.
        usual = limit((1024, limit()[1]))
        try:
            yield
        finally:
            limit(usual)

    assert "disk" in survives(new_competition(postgres=None), full)


@pytest.mark.skipif(not PG_CTL, reason="PostgreSQL is not installed")
def test_play_resumes_after_postgresql_crashes_and_restarts(survives, tmp_path, cleanup):
    pytest.importorskip("psycopg")
    cluster = cleanup.enter_context(new_cluster())
    service = cleanup.enter_context(new_service(tmp_path, postgres=cluster.url))

    @contextmanager
    def away(server):
        cluster.stop("immediate")
        try:
            yield
        finally:
            cluster.start()

    assert "connection" in survives(service, away)
