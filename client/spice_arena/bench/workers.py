"""Runs jobs side by side, each in a new process: its memory is its own, and so is its crash."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Self

from spice_arena.bench.measure import Measurement, measure
from spice_arena.bench.plan import Job
from spice_arena.blame import is_users, users_traceback
from spice_arena.errors import SpiceError

THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers:
    """The running jobs. Leaving the ``with`` block stops them."""

    def __init__(self, threads_each: int) -> None:
        self._threads_each = threads_each
        self._running: dict[Any, tuple[Job, BaseProcess]] = {}

    def __len__(self) -> int:
        return len(self._running)

    def start(self, job: Job) -> None:
        # Forking is unsafe once PyTorch has threads, and Windows cannot fork at all.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(job, theirs))
        with _thread_limit(self._threads_each), theirs:
            process.start()
        self._running[ours] = job, process

    def finished(self) -> tuple[Job, Measurement | str]:
        """Wait for any job. Give its measurement, or the text of its failure."""
        ready: Any = wait(list(self._running))[0]
        job, process = self._running[ready]
        try:
            outcome: Measurement | str = ready.recv()
        except (EOFError, OSError):
            process.join(5)
            outcome = (
                f"its process ended with status {process.exitcode} and no result; "
                "if memory ran out, lower --jobs"
            )
        self._stop(ready, patience=5)
        return job, outcome

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in list(self._running):
            self._stop(connection, patience=0)

    def _stop(self, connection: Any, patience: float) -> None:
        _, process = self._running[connection]
        process.join(patience)
        process.terminate()
        process.join(2)
        process.kill()
        process.join()
        connection.close()
        del self._running[connection]


@contextmanager
def _thread_limit(threads: int) -> Iterator[None]:
    """Libraries read their limit as they load, so it must be in the environment from the start."""
    unset = [name for name in THREAD_LIMITS if name not in os.environ]
    # The other two outrank OMP_NUM_THREADS, so they must follow the user's choice of it.
    os.environ.update(dict.fromkeys(unset, os.environ.get("OMP_NUM_THREADS", str(threads))))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


def _work(job: Job, results: Connection) -> None:
    # Standard output is for the report, whatever the model or a library of its prints.
    os.dup2(2, 1)
    # Leaving by an exception lets a model that is a program be stopped too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(KeyboardInterrupt):
        try:
            results.send(measure(job))
        except Exception as error:
            if isinstance(error, SpiceError):
                results.send("\n".join([str(error), *getattr(error, "__notes__", [])]))
            elif isinstance(error, MemoryError):
                results.send("memory ran out; lower --jobs, or make the model smaller")
            elif is_users(error):
                results.send("\n" + users_traceback(error))
            else:
                raise


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
