"""Empty databases for tests: SQLite, or PostgreSQL where SPICE_TEST_POSTGRES names a server."""

import os
import secrets
from contextlib import contextmanager

from sqlalchemy import make_url

from spice_arena_server.service import SYSTEM_CLOCK, Service
from spice_arena_server.storage.database import FILE_NAME, Database, sqlite_url
from spice_arena_server.storage.migrate import migrate

POSTGRES = os.environ.get("SPICE_TEST_POSTGRES")


@contextmanager
def empty_database(folder, postgres=POSTGRES):
    """Give the URL of a database that holds nothing. On PostgreSQL it is a schema of its own."""
    if not postgres:
        yield sqlite_url(folder / FILE_NAME)
        return
    import psycopg

    schema = f"test_{secrets.token_hex(8)}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    yield make_url(postgres).update_query_dict({"options": f"-csearch_path={schema}"})
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def new_service(folder, clock=SYSTEM_CLOCK, postgres=POSTGRES):
    with empty_database(folder, postgres) as url:
        database = Database(url)
        try:
            migrate(database)
            yield Service(database, clock)
        finally:
            database.close()
