import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from spice_arena_server.problems.store import save_problems
from spice_arena_server.teams.accounts import add_team
from tests.support.databases import new_service
from tests.support.problems import make_draft
from tests.support.servers import Clock, ServerProcess, ServerThread, url_of
from tests.support.teams import Team

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"new_competition", "module_service"} & set(item.fixturenames):
            item.add_marker("database")


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Keep the login, cache and proxies of whoever runs the tests out of them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith("SPICE_") and not name.startswith(
                ("SPICE_ARCHIVE", "SPICE_TEST")
            )
            if ours or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("SPICE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SPICE_CONFIG", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def archive():
    """The folder of the real 2016 data."""
    if not os.environ.get("SPICE_ARCHIVE"):
        pytest.skip("SPICE_ARCHIVE does not name the 2016 data")
    return Path(os.environ["SPICE_ARCHIVE"]).resolve()


@pytest.fixture
def certificate(tmp_path_factory):
    """A folder with cert.pem and key.pem, self-signed for 127.0.0.1."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    folder = tmp_path_factory.mktemp("certificate")
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def new_competition(tmp_path_factory, cleanup):
    """Makes the service of an empty competition, on the database under test."""
    return lambda **options: cleanup.enter_context(
        new_service(tmp_path_factory.mktemp("data"), **options)
    )


@pytest.fixture
def service(new_competition):
    """An empty competition."""
    return new_competition()


@pytest.fixture(scope="module")
def module_service(tmp_path_factory):
    """An empty competition that the tests of one module share."""
    with new_service(tmp_path_factory.mktemp("data")) as shared:
        yield shared


@pytest.fixture
def clock(service):
    """Stops the clock of ``service``. Ask for it before ``server``."""
    service.clock = Clock()
    return service.clock


@pytest.fixture
def draft(service):
    """Problem "p", stored: six symbols, and six prefixes in each split."""
    made = make_draft()
    save_problems(service, [made])
    return made


@pytest.fixture
def server(service, cleanup):
    """``service``, served from a thread."""
    running = ServerThread(service)
    cleanup.callback(running.stop)
    return running


@pytest.fixture
def start_process(service, tmp_path, cleanup):
    """Starts `spice-server serve` on ``service``, with any options."""

    def start(*options, **more):
        running = ServerProcess(service, tmp_path / "server.log", *options, **more)
        cleanup.callback(running.stop)
        return running

    return start


@pytest.fixture
def new_team(service, cleanup):
    """Makes a team that talks to the given server."""

    def make(server, name="Otters"):
        team = Team(server.url, add_team(service, name).token)
        cleanup.callback(team.http.close)
        return team

    return make


@pytest.fixture
def team(server, new_team):
    """The Otters, talking to ``server``."""
    return new_team(server)


@pytest.fixture
def spice_server(service, tmp_path):
    """Runs a `spice-server` command on ``service``, in a process of its own."""

    def run(*arguments, typed=""):
        return subprocess.run(
            [sys.executable, "-m", "spice_arena_server", *map(str, arguments)],
            env=os.environ | {"SPICE_DATABASE_URL": url_of(service), "PYTHONUTF8": "1"},
            cwd=tmp_path,
            input=typed,
            capture_output=True,
            encoding="utf-8",
        )

    return run
