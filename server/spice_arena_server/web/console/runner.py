"""Running the jobs that this server process was asked for.

Each job has a process of its own. In a thread it would hold the interpreter's lock against the
players, and could not be stopped.
"""

import asyncio
import json
import os
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request

from spice_arena_server.service import Service
from spice_arena_server.storage.database import StorageError
from spice_arena_server.web.console.jobs import Job, add_job, change_job, unfinished_jobs

_SECONDS_BETWEEN_LOOKS = 0.5
_WORKER = f"{__package__}.worker"
_DIED = {
    "state": "failed",
    "report": ["The job ended early, perhaps for lack of memory; see the log."],
}
_STOPPED = {"state": "stopped"}


class Runner:
    """Jobs of one kind take turns, whichever server process runs them."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._closing = threading.Event()
        self._threads: set[threading.Thread] = set()

    def start(
        self,
        title: str,
        task: str,
        arguments: dict[str, object],
        tidy_up: Callable[[], object] = lambda: None,
    ) -> Job:
        job, is_new = add_job(self._service, title, task, arguments)
        if is_new:
            thread = threading.Thread(target=self._run, args=(job, tidy_up))
            self._threads.add(thread)
            thread.start()
        return job

    def close(self) -> None:
        self._closing.set()
        for thread in list(self._threads):
            thread.join()

    def _run(self, job: Job, tidy_up: Callable[[], object]) -> None:
        outcome: dict[str, Any] = _DIED
        try:
            outcome = self._work(job) if self._wait_for_turn(job) else _STOPPED
        finally:
            tidy_up()
            self._goes_on(job, **outcome)
            self._threads.discard(threading.current_thread())

    def _wait_for_turn(self, job: Job) -> bool:
        while self._goes_on(job):
            with suppress(StorageError), self._service.reading() as tx:
                if not any(j.task == job.task and j.id < job.id for j in unfinished_jobs(tx)):
                    return True
            self._closing.wait(_SECONDS_BETWEEN_LOOKS)
        return False

    def _work(self, job: Job) -> dict[str, Any]:
        said: dict[str, Any] = {"progress": job.progress}
        with self._spawn(job) as process, ThreadPoolExecutor(1) as pool:
            listening = pool.submit(_listen, process.stdout or (), said)
            try:
                while self._goes_on(job, state="running", progress=said["progress"]):
                    if wait([listening], _SECONDS_BETWEEN_LOOKS).done:
                        return dict(said.get("outcome", _DIED))
                return _STOPPED
            finally:
                process.kill()

    def _spawn(self, job: Job) -> "subprocess.Popen[str]":
        spare_cores = str(max((os.cpu_count() or 1) - 1, 1))
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", _WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={"OMP_NUM_THREADS": spare_cores} | os.environ,
        )
        # The URL may hold a password, which a command line would show to every user of the machine.
        url = self._service.database.url.render_as_string(hide_password=False)
        order = {"url": url, "server": os.getpid(), "task": job.task, "arguments": job.arguments}
        print(json.dumps(order), file=process.stdin, flush=True)
        return process

    def _goes_on(self, job: Job, **values: object) -> bool:
        """Store how the job stands, and tell whether it should go on."""
        wanted = True
        # A database that is busy for a moment is no reason to lose the work.
        with suppress(StorageError):
            wanted = change_job(self._service, job.id, **values)
        return wanted and not self._closing.is_set()


def _listen(lines: Iterable[str], said: dict[str, Any]) -> None:
    for line in lines:
        said.update(json.loads(line))


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.runner = Runner(app.state.service)
    try:
        yield
    finally:
        await asyncio.to_thread(app.state.runner.close)


async def _runner(request: Request) -> Runner:
    runner: Runner = request.app.state.runner
    return runner


TheRunner = Annotated[Runner, Depends(_runner)]
