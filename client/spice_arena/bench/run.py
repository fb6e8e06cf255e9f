"""Measure every model on every problem with every seed, but nothing twice."""

from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager

from spice_arena.bench import saved
from spice_arena.bench.measure import Measurement
from spice_arena.bench.plan import Entry, Job, Problem
from spice_arena.bench.workers import Workers, cores
from spice_arena.errors import ModelError
from spice_arena.terminal import note, progress

# A job may need gigabytes, so a machine with many cores does not run one on each unasked.
DEFAULT_JOBS = 8


def run_all(
    entries: Sequence[Entry],
    problems: Sequence[Problem],
    seeds: Sequence[int | None],
    at_once: int | None = None,
    resume: bool = False,
) -> tuple[dict[Job, Measurement], ModelError | None]:
    """Run the jobs that have no saved result. Those of the user's models count only on ``resume``.

    Gives the measurements of the models that finished, and the failure of any that did not.
    """
    jobs = [Job(entry, each, seed) for entry in entries for each in problems for seed in seeds]
    found = {job: saved.load(job) for job in jobs if resume or saved.is_current(job)}
    done = {job: measurement for job, measurement in found.items() if measurement}
    if done:
        note(f"{len(done)} of {len(jobs)} results were saved earlier.")
    # Combinations go last, when their parts are already fitted.
    waiting = sorted((job for job in jobs if job not in done), key=_is_combination)
    at_once = max(1, min(at_once or min(cores(), DEFAULT_JOBS), len(waiting)))
    failures: dict[str, str] = {}

    with (
        _telling_how_to_resume(done),
        Workers(threads_each=max(1, cores() // at_once)) as workers,
        progress("Training and scoring", len(jobs), len(done)) as advance,
    ):
        while waiting or len(workers):
            while waiting and len(workers) < at_once:
                workers.start(waiting.pop(0))
            job, outcome = workers.finished()
            name = f"{job.entry.label} on problem {job.problem.id}"
            if isinstance(outcome, str):
                waiting = [other for other in waiting if other.entry is not job.entry]
                if waiting and job.entry.label not in failures:
                    note(f"{name} failed. The reason follows when the other models are done.")
                failures.setdefault(job.entry.label, f"{name}: {outcome}")
                continue
            saved.save(job, outcome)
            done[job] = outcome
            advance()
            seed = "" if job.seed is None else f", seed {job.seed}"
            note(f"[{len(done)}/{len(jobs)}] {name}{seed}: {outcome.per_prefix.mean():.4f}")
    whole = {job: done[job] for job in jobs if job.entry.label not in failures}
    if failures:
        _tell_how_to_resume(done)
    return whole, ModelError("\n".join(failures.values())) if failures else None


@contextmanager
def _telling_how_to_resume(done: Sized) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        _tell_how_to_resume(done)
        raise


def _tell_how_to_resume(done: Sized) -> None:
    if len(done):
        note(f"Results saved so far: {len(done)}. Add --resume to carry on from them.")


def _is_combination(job: Job) -> bool:
    return job.entry.built_in and job.entry.spec.startswith("comb")
