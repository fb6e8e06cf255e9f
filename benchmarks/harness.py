"""What the benchmarks share: the two servers, a problem to play, and interleaved timing."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from spice_arena.archive import TestSet, open_archive
from spice_arena.formats import write_sequences
from spice_arena.sequences import Sequences, offsets_of
from spice_arena_server.problems.draft import Draft
from spice_arena_server.service import Service
from tests.support.servers import ServerProcess, free_port, listening, wait_until

ARCHIVE = Path(os.environ["SPICE_ARCHIVE"]).resolve() if os.environ.get("SPICE_ARCHIVE") else None


@contextmanager
def scratch() -> Iterator[Path]:
    """Give a folder on the disk of the working directory: /tmp is often memory, with no fsync."""
    with TemporaryDirectory(prefix=".benchmark-", dir=".") as folder:
        yield Path(folder).resolve()


def problem(problem_id: str = "1") -> Draft:
    """Give a problem of 2016, or without the archive a random one of the size of problem 1."""
    if ARCHIVE:
        found = next(each for each in open_archive(ARCHIVE) if each.id == problem_id)
        test_sets = found.test_sets()
        return Draft(found.id, test_sets["public"].prefixes.alphabet_size, found.train(), test_sets)
    rng = np.random.default_rng(0)
    lengths = rng.poisson(41, 25_000)
    whole = Sequences(rng.integers(20, size=lengths.sum(), dtype=np.int32), offsets_of(lengths), 20)
    return Draft(problem_id, 20, whole[:20_000], {"public": TestSet(*whole[20_000:].cut(rng))})


@contextmanager
def our_server(service: Service, folder: Path, *options: str) -> Iterator[ServerProcess]:
    """Run `spice-server serve` with its default settings."""
    server = ServerProcess(service, folder / "server.log", *options)
    try:
        yield server
    finally:
        server.stop()


@contextmanager
def php_server(prefixes: Sequences, folder: Path, workers: int = 1) -> Iterator[int]:
    """Run the baseline as its header says, and give its port."""
    if not shutil.which("php"):
        sys.exit("The baseline needs PHP with SQLite: apt-get install php-cli php-sqlite3")
    here, file = Path(__file__).parent, folder / "prefixes"
    file.write_bytes(write_sequences(prefixes))
    environment = os.environ | {"BASELINE_DB": str(folder / f"php-{workers}.db")}
    subprocess.run(["php", "submit.php", file], cwd=here, env=environment, check=True)
    if workers > 1:
        environment["PHP_CLI_SERVER_WORKERS"] = str(workers)
    port = free_port()
    command = ["php", "-q", "-S", f"127.0.0.1:{port}"]
    process = psutil.Popen(command, cwd=here, env=environment, stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: listening(port))
        yield port
    finally:
        for each in (*process.children(), process):
            each.terminate()
        process.wait()


def fsync_seconds(folder: Path) -> float:
    """Give the median time to overwrite 4 KiB and flush it to the disk."""
    times = []
    with (folder / "fsync").open("wb", buffering=0) as file:
        for _ in range(200):
            file.seek(0)
            started = time.perf_counter()
            file.write(os.urandom(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - started)
    return statistics.median(times)


@dataclass(frozen=True)
class Figures:
    """One figure per round."""

    rounds: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    def over(self, other: "Figures") -> str:
        """Give the ratio to ``other``, taken round by round: its median and its range."""
        ratios = [ours / theirs for ours, theirs in zip(self.rounds, other.rounds, strict=True)]
        return f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"


def interleave(cases: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, Figures]:
    """Run every case once a round, so that a slow spell of the machine falls on all of them."""
    figures = {name: Figures([]) for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            figures[name].rounds.append(case())
    return figures


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
