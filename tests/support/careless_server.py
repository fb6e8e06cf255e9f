"""`spice-server` with one fault planted: it replies to a ranking a moment before storing it."""

import asyncio

from spice_arena_server.cli import main
from spice_arena_server.storage.writer import Writer

_append = Writer.append


def _reply_first(writer, entry, written):
    written(True)
    asyncio.get_running_loop().call_later(0.02, _append, writer, entry, lambda stored: None)


if __name__ == "__main__":
    Writer.append = _reply_first
    main()
