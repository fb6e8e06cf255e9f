"""Finished measurements, kept in the cache by model, seed, data and code."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np

from spice_arena.bench.measure import Measurement
from spice_arena.bench.plan import Job, Problem
from spice_arena.folders import cache_folder, replacing
from spice_arena.models import code_digest


def is_current(job: Job) -> bool:
    """Tell whether a saved result must still be right. The user's code can change unseen."""
    return job.entry.built_in and ":" not in repr(list(job.entry.params.values()))


def load(job: Job) -> Measurement | None:
    """Give the job's saved measurement, unless there is none or it is damaged."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        saved = json.loads(_path(job).read_bytes())
        return Measurement(**{**saved, "per_prefix": np.array(saved["per_prefix"], dtype=float)})
    return None


def save(job: Job, measurement: Measurement) -> None:
    """Keep a measurement. A full disk costs the means to resume, and not the result."""
    saved = {**asdict(measurement), "per_prefix": measurement.per_prefix.tolist()}
    with suppress(OSError), replacing(_path(job)) as file:
        file.write(json.dumps(saved).encode())


def _path(job: Job) -> Path:
    entry = job.entry
    # The same SPEC means another model in another folder.
    code = code_digest() if is_current(job) else str(Path.cwd())
    seed = job.seed or 0 if entry.built_in else job.seed
    key = repr((entry.spec, sorted(entry.params.items()), seed, code, _digest(job.problem)))
    return cache_folder() / "bench" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


@cache
def _digest(problem: Problem) -> str:
    digest = hashlib.sha256()
    for part in (problem.train, problem.test.prefixes, problem.test.targets):
        for value in vars(part).values():
            digest.update(hashlib.sha256(np.asarray(value).tobytes()).digest())
    return digest.hexdigest()
