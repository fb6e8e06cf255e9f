"""Times the making of problems through `spice-server`, start-up and storage included.

    python -m benchmarks.workshop [GROUP ...]

The groups are generate, build, alphabet and recipes. Needs Linux or macOS, for peak memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np

SERVER = [sys.executable, "-m", "spice_arena_server"]
KINDS = ["pautomac", "rotating-hmm", "reactive", "alergia", "protein-family"]
ARCHIVE = os.environ.get("SPICE_ARCHIVE") and Path(os.environ["SPICE_ARCHIVE"]).resolve()


def measure(label, *arguments, data=None, against=None):
    """Run a command on a new database, or on ``data``. Prints and gives its time and memory."""
    command = [*SERVER, *map(str, arguments), "--data", data or tempfile.mkdtemp(dir=".")]
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(errors.decode())
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cpu = usage.ru_utime + usage.ru_stime
    line = f"{label:<44}{seconds:6.1f} s{cpu:6.1f} s CPU{megabytes:6.0f} MB"
    if against:
        line += f"   ×{cpu / against[0]:.1f} CPU, ×{megabytes / against[1]:.1f} memory"
    print(line, flush=True)
    return cpu, megabytes


def write_text(megabytes, vocabulary=7000):
    """Write lines of twelve made-up words, whose frequencies follow Zipf's law."""
    rng = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = set()
    while len(words) < vocabulary:
        words.add("".join(rng.choice(letters, rng.integers(2, 9))))
    listed = rng.permutation(sorted(words))
    odds = 1 / np.arange(1, vocabulary + 1)
    path = Path(f"{megabytes}.txt")
    with path.open("w") as file:
        while file.tell() < megabytes * 1e6:
            lines = rng.choice(listed, (1000, 12), p=odds / odds.sum()).tolist()
            file.writelines(" ".join(line) + "\n" for line in lines)
    return path


def generate():
    for kind in KINDS:
        usual = None
        for times in (1, 10):
            sizes = ["--train", 200_000 * times, "--test", 3000 * times, "--length", 30]
            arguments = ["problem", "generate", kind, "--id", "a", "--alphabet", 21, *sizes]
            usual = measure(f"{kind}, {6 * times} million symbols", *arguments, against=usual)


def build():
    texts = {megabytes: write_text(megabytes) for megabytes in (10, 100)}
    for symbols in ("chars", "words"):
        usual = None
        for megabytes, path in texts.items():
            arguments = ["problem", "build", path, "--id", "a", "--symbols", symbols]
            usual = measure(f"build, {megabytes} MB by {symbols}", *arguments, against=usual)


def alphabet():
    source = ["--source", write_text(5), "--symbols", "words"]
    for kind in KINDS:
        options = ["--id", "a", "--alphabet", 7000, *(source if kind == "alergia" else [])]
        measure(f"{kind}, alphabet 7,000", "problem", "generate", kind, *options, data=kind)
        measure("  export", "problem", "export", "a", f"{kind}-files", data=kind)
        measure("  import", "problem", "import", f"{kind}-files")


def recipes():
    started = time.perf_counter()
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*SERVER, "demo", "--port", "0"], **quiet) as demo:
        address = demo.stdout.readline().split()[-1]
        build_opener(ProxyHandler({})).open(f"{address}/healthz").close()
        print(f"{'demo, until it answers':<44}{time.perf_counter() - started:6.1f} s", flush=True)
        demo.terminate()
    for name in ("lab", "season"):
        measure(f"create {name}", "create", name)
    if ARCHIVE:
        measure("import the 2016 archive", "problem", "import", ARCHIVE)


if __name__ == "__main__":
    groups = {group.__name__: group for group in (generate, build, alphabet, recipes)}
    if not groups.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in sys.argv[1:] or groups:
            groups[name]()
