"""`spice-server demo`, run as its user would."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx2


@contextmanager
def running_demo(folder, python=sys.executable):
    """Give what the demo printed. SPICE_DATA is set, to show that the demo leaves it alone."""
    with subprocess.Popen(
        [python, "-m", "spice_arena_server", "demo", "--port", "0"],
        cwd=folder,
        env=os.environ | {"SPICE_DATA": "spice-data"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield printed
        finally:
            process.terminate()


def fetch(printed, path, token):
    address = re.search(r"http://\S+", printed)[0]
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.get(address + path, headers=headers, timeout=60, trust_env=False)
