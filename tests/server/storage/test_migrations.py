import shutil
import stat
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import exc, inspect, text

from spice_arena.errors import SpiceError
from spice_arena_server.competition.restoring import restore
from spice_arena_server.paths import shipped
from spice_arena_server.runs.records import find_runs
from spice_arena_server.runs.rescoring import rescore
from spice_arena_server.runs.starting import insert_run
from spice_arena_server.service import Service
from spice_arena_server.standings.marks import export, marks_of
from spice_arena_server.storage import schema
from spice_arena_server.storage.backup import checked
from spice_arena_server.storage.database import FILE_NAME, Database, sqlite_url
from spice_arena_server.storage.migrate import SCHEMA, alembic_config, migrate
from spice_arena_server.teams.accounts import add_team
from tests.support.databases import empty_database
from tests.support.problems import expected_score, make_draft
from tests.support.servers import ServerThread
from tests.support.teams import Team, race

SAMPLES = sorted((shipped("fixtures") / "databases").glob("*.db"))
# The token of the Otters in every sample.
TOKEN = "chbwphhzbpk7addm"


def checks_of(connection):
    inspector = inspect(connection)
    return {
        (table, check["name"], check["sqltext"])
        for table in schema.metadata.tables
        for check in inspector.get_check_constraints(table)
    } | {
        (table, index["name"], *map(str, index["dialect_options"].values()))
        for table in schema.metadata.tables
        for index in inspector.get_indexes(table)
        if index.get("dialect_options")
    }


def test_the_migrated_schema_is_that_of_the_models(service, tmp_path):
    with empty_database(tmp_path) as url, closing(Database(url)) as fresh:
        schema.metadata.create_all(fresh.engine)
        with service.database.read() as migrated, fresh.read() as modelled:
            assert compare_metadata(MigrationContext.configure(migrated), schema.metadata) == []
            # Alembic compares neither checks nor the conditions of partial indexes.
            assert checks_of(migrated) == checks_of(modelled) != set()


def test_every_schema_has_a_sample_and_the_code_knows_the_newest(service):
    with service.database.read() as connection:
        scripts = ScriptDirectory.from_config(alembic_config(connection))
    assert scripts.get_heads() == [SCHEMA]
    assert {script.revision for script in scripts.walk_revisions()} == {s.stem for s in SAMPLES}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
@pytest.mark.parametrize("way", ["in place", "restored"])
def test_a_database_of_each_schema_opens_whole(sample, way, service, tmp_path, cleanup):
    if way == "restored":
        with checked(sample) as copy:
            restore(service, copy)
    else:
        file = shutil.copy(sample, tmp_path / FILE_NAME)
        service = Service(cleanup.enter_context(closing(Database(sqlite_url(file)))))
        assert not migrate(service.database)
    server = ServerThread(service)
    cleanup.callback(server.stop)
    otters = Team(server.url, TOKEN)

    with service.reading() as tx:
        settings, runs, marks = tx.competition.settings, find_runs(tx), marks_of(tx)
    assert (settings.title, settings.daily_quota, settings.closes_at.year) == ("A sample", 5, 2099)
    assert [(run.name, run.state, run.answered, run.void_reason) for run in runs[2:]] == [
        ("done", "finished", 6, None),
        ("open", "open", 2, None),
        ("slip", "voided", 6, "wrong model"),
        ("final", "finished", 6, None),
    ]
    assert "Étudiante Trois" in export(marks, "csv", "student").decode()
    assert rescore(service) == (4, [])
    assert otters.http.get("/api/v1/problems/p").json()["labels"] == list("abcdeé")
    assert otters.http.get("/data/p.spice.train").text.startswith("200 6\n")
    right = expected_score(make_draft(), lambda prefix: [0, 1, 2])
    assert otters.play(otters.runs()[1])["score"] == pytest.approx(right)


def test_a_newer_database_is_refused(service, spice_server):
    with service.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    refused = spice_server("team", "add", "Otters")
    assert refused.returncode == 1
    assert "schema 9999, from a newer SPiCe Arena" in refused.stderr


@pytest.mark.database
def test_another_programs_database_is_left_alone(tmp_path):
    with empty_database(tmp_path) as url, closing(Database(url)) as database:
        with database.write() as connection:
            connection.execute(text("CREATE TABLE grades (mark integer)"))
        with pytest.raises(SpiceError, match="another program's tables"):
            migrate(database)
        assert inspect(database.engine).get_table_names() == ["grades"]


@pytest.mark.database
def test_of_servers_that_start_together_one_creates_the_tables(tmp_path):
    def start(url):
        with closing(Database(url)) as database:
            return migrate(database)

    with empty_database(tmp_path) as url:
        assert sorted(race(start, [url] * 4)) == [False, False, False, True]


def test_the_database_itself_refuses_a_second_private_run(service, draft):
    add_team(service, "Otters")
    team = service.current().team_named("Otters")
    with service.writing() as tx:
        insert_run(tx, team.id, "p", "private", "first")
    with pytest.raises(exc.IntegrityError), service.writing() as tx:
        insert_run(tx, team.id, "p", "private", "second")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_the_data_folder_is_private_to_its_owner(tmp_path):
    folder = tmp_path / "new" / "data"
    with closing(Database(sqlite_url(folder / FILE_NAME))) as database:
        migrate(database)
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert modes == dict.fromkeys([FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"], 0o600)
