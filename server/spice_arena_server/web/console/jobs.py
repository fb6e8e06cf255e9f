"""The record of slow work that the console starts. Any server process can show or stop a job."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from sqlalchemy import ColumnElement, insert, select, update

from spice_arena.errors import RefusedError
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.schema import jobs

MAX_UNFINISHED = 20
# A server that is killed cannot say that its jobs have ended, so their silence does.
GIVEN_UP_AFTER = timedelta(minutes=1)

State = Literal["waiting", "running", "done", "failed", "stopped"]
_UNDER_WAY = ("waiting", "running")
_LOST = "The server stopped before this job ended. The audit log shows what it had done."


@dataclass(frozen=True)
class Job:
    id: int
    title: str
    # The task's name in ``worker.TASKS``, and its arguments.
    task: str
    arguments: dict[str, object]
    state: State
    # The stage, and how many of how many steps of it are done.
    progress: tuple[str, int, int]
    # What came of it, in sentences.
    report: list[str]

    @property
    def over(self) -> bool:
        return self.state not in _UNDER_WAY


def add_job(
    service: Service, title: str, task: str, arguments: dict[str, object]
) -> tuple[Job, bool]:
    """Give the job, and whether it is new. A form sent twice gets the one that is under way."""
    with service.writing() as tx:
        unfinished = unfinished_jobs(tx)
        for other in unfinished:
            if (other.task, other.arguments) == (task, arguments):
                return other, False
        if len(unfinished) >= MAX_UNFINISHED:
            message = f"{MAX_UNFINISHED} jobs are under way; wait for them, or stop some"
            raise RefusedError("too_many", message)
        adding = insert(jobs).values(title=title, task=task, arguments=arguments, seen_at=tx.now)
        adding = adding.values(state="waiting", progress=("Starting", 0, 0), report=[])
        return get_job(tx, tx.sql.execute(adding.returning(jobs.c.id)).scalar_one()), True


def get_job(tx: Transaction, job_id: int) -> Job:
    found = _find(tx, jobs.c.id == job_id) if 0 < job_id < 2**31 else []
    if not found:
        raise RefusedError("not_found", "there is no such job")
    return found[0]


def unfinished_jobs(tx: Transaction) -> list[Job]:
    """List the jobs that are waiting or running, oldest first."""
    return [job for job in _find(tx, jobs.c.state.in_(_UNDER_WAY)) if not job.over]


def change_job(service: Service, job_id: int, **values: object) -> bool:
    """Change a job and show that it is alive. Gives False, and does nothing, if it is over."""
    with service.writing() as tx:
        changing = update(jobs).where(jobs.c.id == job_id, jobs.c.state.in_(_UNDER_WAY))
        return tx.sql.execute(changing.values(**values, seen_at=tx.now)).rowcount == 1


def stop_job(service: Service, job_id: int) -> None:
    """What the job has stored stays, and the rest leaves no trace."""
    with service.reading() as tx:
        job = get_job(tx, job_id)
    change_job(service, job.id, state="stopped")


def _find(tx: Transaction, condition: ColumnElement[bool]) -> list[Job]:
    found = []
    for row in tx.sql.execute(select(jobs).where(condition).order_by(jobs.c.id)):
        progress = tuple(row.progress)
        job = Job(row.id, row.title, row.task, row.arguments, row.state, progress, row.report)
        lost = not job.over and tx.now - row.seen_at > GIVEN_UP_AFTER
        found.append(replace(job, state="failed", report=[_LOST]) if lost else job)
    return found
