"""Bring a database to the schema that this release uses."""

from typing import TYPE_CHECKING

from sqlalchemy import Connection, exc, inspect, text

from spice_arena.errors import SpiceError
from spice_arena_server.paths import shipped
from spice_arena_server.storage.database import Database, StorageError

if TYPE_CHECKING:
    from alembic.config import Config

# The newest migration. Knowing it here spares each command the time that Alembic takes to load.
SCHEMA = "0001"


def migrate(database: Database, *, create: bool = True) -> bool:
    """Apply the migrations that are missing. Says whether the database was empty."""
    try:
        with database.read() as connection:
            found = schema_of(connection)
        if found == SCHEMA:
            return False
        if found is None and not create:
            raise SpiceError(f"there is no competition in {database}")
        with database.write() as connection:
            found = schema_of(connection)
            _upgrade(connection, found, str(database))
        return found is None
    except StorageError as error:
        raise SpiceError(f"cannot open the database {database}: {error.cause}") from error
    except exc.DatabaseError as error:
        raise SpiceError(f"cannot open the database {database}: {error.orig}") from error


def schema_of(connection: Connection) -> str | None:
    """Give the last migration that was applied, if any."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found


def alembic_config(connection: Connection) -> "Config":
    """Configure Alembic to work inside the transaction of ``connection``."""
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    return config


def _upgrade(connection: Connection, found: str | None, name: str) -> None:
    from alembic import command
    from alembic.script import ScriptDirectory

    config = alembic_config(connection)
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if found is not None and found not in known:
        raise SpiceError(
            f"the database {name} has schema {found}, from a newer SPiCe Arena; this one knows "
            f"up to {SCHEMA}. Upgrade SPiCe Arena to open it"
        )
    if found is None and inspect(connection).get_table_names():
        raise SpiceError(f"the database {name} holds another program's tables; name an empty one")
    command.upgrade(config, "head")
