"""Serving the application with uvicorn."""

import asyncio
import gc
import logging
import re
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

import uvicorn
from sqlalchemy import URL
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from spice_arena.errors import SpiceError
from spice_arena_server.service import Service
from spice_arena_server.storage.database import Database
from spice_arena_server.web.app import create_app
from spice_arena_server.web.envelope import Envelope
from spice_arena_server.web.lock_step import LockStepSocket
from spice_arena_server.web.steps import MAX_MESSAGE_BYTES

# How many seconds a request waits for the write lock before it is told to try again.
PATIENCE = 5

_LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"spice_arena_server": {"level": "INFO"}},
}


def listen(host: str, port: int) -> socket.socket:
    """Take the port. From here on connections wait for the server instead of being refused."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SpiceError(
            f"cannot serve on {host}, port {port}: {error.strerror}. Try another --port or --host"
        ) from error


def address_of(listener: socket.socket, root_path: str = "") -> str:
    """Give the address at which this machine reaches ``listener``."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{root_path}"


def check_options(database: Database, workers: int, root_path: str) -> None:
    if workers > 1 and database.is_sqlite:
        raise SpiceError(
            "--workers above 1 needs PostgreSQL: SQLite takes one writer at a time, so more "
            "processes would only wait for each other"
        )
    if not re.fullmatch(r"(/[\w.~-]+)*", root_path, re.ASCII):
        raise SpiceError(f"--root-path must look like /spice, not {root_path!r}")


def serve(
    service: Service, listener: socket.socket, *, workers: int = 1, root_path: str = ""
) -> None:
    """Serve the competition of ``service`` until the process is told to stop."""
    service.database.close()
    _allow_many_sockets()
    config = configure(partial(_application, service.database.url, root_path), workers)
    with suppress(KeyboardInterrupt):
        if workers > 1:
            Multiprocess(config, [listener]).run()
        else:
            uvicorn.Server(config).run([listener])


def configure(factory: Callable[[], ASGIApp], workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        factory,
        factory=True,
        workers=workers,
        # h11 refuses the long URLs of /submit.php.
        http="httptools",
        ws=LockStepSocket,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        # Pings keep proxies from closing the socket. A client whose model is thinking answers none.
        ws_ping_interval=30,
        ws_ping_timeout=None,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
        timeout_worker_healthcheck=30,
        server_header=False,
        # An access log would hold the tokens of /submit.php, and a line for every step.
        access_log=False,
        log_level=logging.WARNING,
        log_config=_LOGGING,
    )


def _application(url: URL, root_path: str) -> ASGIApp:
    app = create_app(Service(Database(url, PATIENCE), actor="console"))
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        _also_on(number, partial(loop.call_soon_threadsafe, app.state.stopping.set))
    # What start-up made lives for good, so the collector need not walk it again.
    gc.freeze()
    # At the usual 700, the steps that a class has in flight keep setting off full collections.
    gc.set_threshold(20_000)
    return Envelope(app, root_path)


def _also_on(number: signal.Signals, act: Callable[[], object]) -> None:
    """Add to uvicorn's handler of a signal. It has no hook for the start of a shutdown."""
    handler = signal.getsignal(number)

    def both(received: int, frame: FrameType | None) -> None:
        act()
        if callable(handler):
            handler(received, frame)

    signal.signal(number, both)


def _allow_many_sockets() -> None:
    """Raise the limit on open files, which is 256 on macOS and often 1,024 on Linux."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
