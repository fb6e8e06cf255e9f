"""Real servers on loopback: in a process of their own, or in a thread with a clock to set."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx2
import uvicorn

from spice_arena_server.service import Service
from spice_arena_server.storage.database import Database
from spice_arena_server.web import server as serving
from spice_arena_server.web.app import create_app
from spice_arena_server.web.envelope import Envelope


def url_of(service):
    return service.database.url.render_as_string(hide_password=False)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.01)
    return found


class Clock:
    """Stands still until it is moved."""

    def __init__(self, now=datetime(2027, 3, 1, 9, 0, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class ServerProcess:
    """`spice-server serve`. Started again, it keeps its port."""

    def __init__(self, service, log, *options, command=("-m", "spice_arena_server"), **popen):
        self.log = log
        self.port = 0
        self._command = [
            sys.executable,
            *command,
            "serve",
            "--database-url",
            url_of(service),
            *options,
        ]
        self._popen = popen
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, "--port", str(self.port)],
                **{"stdout": subprocess.PIPE, "stderr": log, "text": True} | self._popen,
            )
        with self.process.stdout as output:
            words = output.readline().split()
        assert words, self.log.read_text()
        self.url = words[-1]
        self.port = httpx2.URL(self.url).port
        httpx2.get(f"{self.url}/healthz", timeout=60, trust_env=False, verify=False)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait(30)


class ServerThread:
    """The same application in this process, on the clock of ``service``. It starts much sooner."""

    def __init__(self, service, root_path="", patience=serving.PATIENCE):
        self.service = Service(Database(service.database.url, patience), service.clock, "console")
        self.app = create_app(self.service)
        listener = serving.listen("127.0.0.1", 0)
        self.url = serving.address_of(listener, root_path)
        self.port = listener.getsockname()[1]
        self._server = uvicorn.Server(serving.configure(lambda: Envelope(self.app, root_path)))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started)

    def stop(self):
        if self._thread.is_alive():
            self._server.servers[0].get_loop().call_soon_threadsafe(self.app.state.stopping.set)
            self._server.should_exit = True
            self._thread.join(30)
        self.service.database.close()
