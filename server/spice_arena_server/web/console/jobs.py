"""Slow work that the console starts.

Each job has a process of its own. In a thread it would hold the interpreter's lock against the
players, and could not be stopped.
"""

import json
import os
import secrets
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Annotated, Literal

from fastapi import Depends, FastAPI, Request

from spice_arena.errors import RefusedError
from spice_arena_server.service import Service

MAX_UNFINISHED = 20
_KEPT = 100
_WORKER = f"{__package__}.worker"


@dataclass
class Job:
    title: str
    # The task's name in ``worker.TASKS``, and its arguments.
    task: str
    arguments: dict[str, object]
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    state: Literal["waiting", "running", "done", "failed", "stopped"] = "waiting"
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    # What came of it, in sentences.
    report: list[str] = field(default_factory=list)
    process: "subprocess.Popen[str] | None" = None

    @property
    def over(self) -> bool:
        return self.state not in ("waiting", "running")


class Jobs:
    """The jobs of one server process. Those of one kind take turns."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._lanes: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._threads: list[threading.Thread] = []

    def start(
        self, service: Service, job: Job, tidy_up: Callable[[], object] = lambda: None
    ) -> Job:
        """Start ``job``, or give the same one if it is under way: a form sent twice."""
        with self._lock:
            unfinished = self.unfinished()
            for other in unfinished:
                if (other.task, other.arguments) == (job.task, job.arguments):
                    return other
            if len(unfinished) >= MAX_UNFINISHED:
                message = f"{MAX_UNFINISHED} jobs are under way; wait for them, or stop some"
                raise RefusedError("too_many", message)
            kept = [*unfinished, *list(self._jobs.values())[-_KEPT:], job]
            self._jobs = {each.id: each for each in kept}
            lane = self._lanes[job.task]
            thread = threading.Thread(target=self._run, args=(service, job, lane, tidy_up))
            self._threads = [*(each for each in self._threads if each.is_alive()), thread]
            thread.start()
        return job

    def get(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            message = "this server no longer knows of that job; the audit log shows what it did"
            raise RefusedError("not_found", message)
        return self._jobs[job_id]

    def unfinished(self) -> list[Job]:
        return [job for job in self._jobs.values() if not job.over]

    def stop(self, job: Job) -> None:
        """What the job has stored stays, and the rest leaves no trace."""
        with self._lock:
            if not job.over:
                job.state = "stopped"
                if job.process:
                    job.process.kill()

    def close(self) -> None:
        for job in self.unfinished():
            self.stop(job)
        for thread in self._threads:
            thread.join()

    def _run(
        self, service: Service, job: Job, lane: threading.Lock, tidy_up: Callable[[], object]
    ) -> None:
        ok, report = False, ["The job ended early, perhaps for lack of memory; see the log."]
        try:
            with lane:
                if process := self._spawn(job):
                    ok, report = _follow(process, service, job) or (ok, report)
        finally:
            tidy_up()
            with self._lock:
                if not job.over:
                    job.report, job.state = report, "done" if ok else "failed"

    def _spawn(self, job: Job) -> "subprocess.Popen[str] | None":
        spare_cores = str(max((os.cpu_count() or 1) - 1, 1))
        with self._lock:
            if not job.over:
                job.state = "running"
                job.process = subprocess.Popen(
                    [sys.executable, "-P", "-m", _WORKER],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env={"OMP_NUM_THREADS": spare_cores} | os.environ,
                )
        return job.process


def _follow(
    process: "subprocess.Popen[str]", service: Service, job: Job
) -> tuple[bool, list[str]] | None:
    # The URL may hold a password, which a command line would show to every user of the machine.
    url = service.database.url.render_as_string(hide_password=False)
    order = {"url": url, "server": os.getpid(), "task": job.task, "arguments": job.arguments}
    outcome = None
    with suppress(BrokenPipeError, json.JSONDecodeError), process:
        print(json.dumps(order), file=process.stdin, flush=True)
        for line in process.stdout or ():
            message = json.loads(line)
            if "report" in message:
                outcome = message["ok"], message["report"]
            else:
                job.stage, job.done, job.total = message["progress"]
    return outcome


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.jobs = Jobs()
    try:
        yield
    finally:
        app.state.jobs.close()


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


TheJobs = Annotated[Jobs, Depends(_jobs)]
