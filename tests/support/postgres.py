"""A PostgreSQL of our own on a free port.

`python -m tests.support.postgres COMMAND` runs a command with SPICE_TEST_POSTGRES naming one.
"""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.servers import free_port

# Debian keeps the server's programs off the PATH.
_FOLDERS = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
PG_CTL = shutil.which("pg_ctl", path=os.pathsep.join(_FOLDERS))


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._control("init", "-o", "--no-sync -A trust -E UTF8 -U postgres")

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c max_connections=300"
        self._control("start", "-l", "log", "-o", options)

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash: the next start has to recover."""
        self._control("stop", "-m", mode)

    def _control(self, *arguments):
        command = [PG_CTL, "--silent", "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True)


@contextmanager
def new_cluster():
    with TemporaryDirectory(prefix="spice-postgres-") as folder:
        cluster = Cluster(folder)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()


if __name__ == "__main__":
    if not PG_CTL:
        sys.exit("PostgreSQL is not installed: pg_ctl was not found")
    with new_cluster() as running:
        status = subprocess.call(
            sys.argv[1:], env=os.environ | {"SPICE_TEST_POSTGRES": running.url}
        )
    sys.exit(status)
