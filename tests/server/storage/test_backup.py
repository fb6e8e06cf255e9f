import json
import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select, update

from spice_arena import Arena
from spice_arena.errors import SpiceError
from spice_arena_server.competition.restoring import restore
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.records import find_runs, rankings_of
from spice_arena_server.runs.rescoring import rescore
from spice_arena_server.service import Service
from spice_arena_server.storage import schema
from spice_arena_server.storage.backup import backup, checked
from spice_arena_server.teams.accounts import add_team
from tests.support.problems import expected_score, make_draft
from tests.support.servers import ServerThread
from tests.support.teams import Team


@pytest.fixture
def played(draft, team):
    """A finished run, and one that is open at its third prefix."""
    return team.play(team.start(name="done")), team.play(team.start(name="open"), steps=2)


@pytest.fixture
def file(service, played, tmp_path):
    backup(service.database, tmp_path / "copy.db")
    return tmp_path / "copy.db"


def contents(service):
    """Every row, but for the counters and the log, which a restore moves on."""
    tables = set(schema.metadata.sorted_tables) - {schema.competition, schema.audit}
    with service.reading() as tx:
        rows = {t.name: tx.sql.execute(select(t).order_by(*t.primary_key)).all() for t in tables}
        return rows, tx.competition.settings


def restored(file, service, **options):
    with checked(file) as copy:
        restore(service, copy, **options)
    return service


def test_a_competition_moves_to_sqlite_and_back_and_play_goes_on(
    service, draft, team, played, file, new_competition, tmp_path, cleanup
):
    on_sqlite = restored(file, new_competition(postgres=None))
    backup(on_sqlite.database, tmp_path / "again.db")
    back = restored(tmp_path / "again.db", new_competition())
    assert contents(service) == contents(on_sqlite) == contents(back)

    server = ServerThread(back)
    cleanup.callback(server.stop)
    moved = Team(server.url, team.token)
    assert moved.play(played[1])["score"] == played[0]["score"]
    assert moved.start(name="new")["id"] > played[1]["id"]
    add_team(back, "Herons")


def test_a_backup_taken_during_play_is_of_one_moment(service, server, team, tmp_path):
    save_problems(service, [make_draft(size=50)])
    arena, files = Arena(server.url, team.token), []
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(lambda: [arena.play("p", lambda prefix: [0]) for _ in range(15)])
        while not playing.done():
            files.append(tmp_path / f"{len(files)}.db")
            backup(service.database, files[-1])
        playing.result()
    open_runs = 0
    for file in files:
        with checked(file) as copy, Service(copy).reading() as tx:
            runs = find_runs(tx)
            assert all(len(rankings_of(tx, run)) == run.answered for run in runs)
            assert tx.results == sum(run.state == "finished" for run in runs)
            open_runs += len(runs) - tx.results
    assert open_runs


def test_a_running_server_follows_a_restore(service, draft, team, played, file):
    team.play(played[1], lambda prefix: [5])
    later = team.play(team.start(name="later"), lambda prefix: [prefix[-1]])
    team.http.get("/api/v1/leaderboard")
    restored(file, service, replace=True)
    assert [run["position"] for run in team.runs()] == [7, 3]

    def ranker(prefix):
        return [(prefix[-1] + 1) % 6]

    team.play(team.start(name="later"), ranker)
    board = team.http.get("/api/v1/leaderboard").json()
    best = max(expected_score(draft, ranker), played[0]["score"])
    assert board["standings"][0]["total"] == pytest.approx(best)
    assert best != later["score"]


def test_restore_replaces_a_competition_only_when_told_to(service, team, file, spice_server):
    team.start(name="since the backup")
    refused = spice_server("restore", file)
    assert (refused.returncode, len(team.runs())) == (1, 3)
    assert "--yes" in refused.stderr
    assert spice_server("restore", file, "--yes").returncode == 0
    assert len(team.runs()) == 2


def run_sql(statement):
    def change(file):
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute(statement)

    return change


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:9000]), "damaged"),
        (lambda file: file.write_text("name,token\n" * 200), "not a backup"),
        (lambda file: file.write_bytes(b""), "not a backup"),
        (lambda file: file.unlink(), "no file"),
        (run_sql("DELETE FROM folded_rankings"), "run 1 has lost its rankings"),
        (run_sql("DELETE FROM teams"), "lost its parent"),
        (run_sql("UPDATE test_sets SET packed = substr(packed, 1, 200)"), "damaged"),
        (run_sql("UPDATE training_sets SET sha256 = 'other'"), "training file of problem p"),
        (run_sql("UPDATE alembic_version SET version_num = '9999'"), "newer SPiCe Arena"),
    ],
)
def test_a_bad_backup_is_refused_before_anything_is_touched(service, file, spoil, said):
    before = contents(service)
    spoil(file)
    with pytest.raises(SpiceError, match=said):
        restored(file, service, replace=True)
    assert contents(service) == before


def test_backup_asks_before_it_replaces_a_file(played, spice_server, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("mine")
    assert spice_server("backup", file).returncode == 1
    assert file.read_text() == "mine"
    assert spice_server("backup", file, "--yes").returncode == 0
    with checked(file) as copy:
        assert rescore(Service(copy)) == (1, [])
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600


def test_rescore_reports_a_wrong_score_and_corrects_it_only_when_told(
    service, team, played, spice_server
):
    with service.writing() as tx:
        tx.sql.execute(update(schema.runs).filter_by(state="finished").values(score=0.99))
    report = spice_server("rescore", "--json")
    (difference,) = json.loads(report.stdout)["differences"]
    assert report.returncode == 1
    assert (difference["stored"], difference["recomputed"]) == (0.99, played[0]["score"])
    assert team.http.get("/api/v1/leaderboard").json()["standings"][0]["total"] == 0.99

    assert spice_server("rescore", "--write").returncode == 0
    board = team.http.get("/api/v1/leaderboard").json()
    assert board["standings"][0]["total"] == played[0]["score"]
    assert rescore(service) == (1, [])
