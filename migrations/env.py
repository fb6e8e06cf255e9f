"""Alembic's entry point. The server passes in a connection, inside a transaction of its own."""

from alembic import context

from spice_arena_server.storage.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
