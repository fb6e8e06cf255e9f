import io
import os
import signal
import subprocess
import sys
from collections import namedtuple

import pytest

from spice_arena import Arena
from spice_arena.cli import main
from tests.client.proxy import Proxy

Result = namedtuple("Result", "code out err")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A participant's computer, with no login, cache or proxy, and an empty working folder."""
    for name in list(os.environ):
        if name in ("SPICE_SERVER", "SPICE_TOKEN") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SPICE_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("SPICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def spice(home, monkeypatch, capsys):
    """Runs a `spice` command in this process, which is much quicker than starting one."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["spice", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def spice_process(home, cleanup):
    """Starts a `spice` command in a process of its own."""

    # A shell's background job ignores Ctrl-C, and its children would too.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    cleanup.callback(signal.signal, signal.SIGINT, before)

    def start(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", "spice_arena", *map(str, arguments)]
        process = cleanup.enter_context(subprocess.Popen(command, **pipes | options))
        cleanup.callback(process.kill)
        return process

    return start


@pytest.fixture
def arena(home, draft, team, monkeypatch):
    """The Otters' client for a server with problem "p". Commands find the same server."""
    monkeypatch.setenv("SPICE_SERVER", team.url)
    monkeypatch.setenv("SPICE_TOKEN", team.token)
    return Arena(team.url, token=team.token)


@pytest.fixture
def new_proxy(cleanup):
    def make(server, **options):
        proxy = Proxy(server.port, **options)
        cleanup.callback(proxy.stop)
        return proxy

    return make
