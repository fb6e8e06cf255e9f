"""Train and score one model on one problem. Each call has a process to itself."""

import random
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spice_arena.bench.plan import Job
from spice_arena.errors import ModelError
from spice_arena.metric import Scorer
from spice_arena.models import Ranker, fit_built_in, load_model, prepare
from spice_arena.players import with_seed
from spice_arena.ranking import as_five


@dataclass(frozen=True, eq=False)
class Measurement:
    """What one job found. Where a kept fit was reused, the training times are those it had."""

    per_prefix: NDArray[np.float64]
    train_seconds: float
    train_cpu_seconds: float
    answer_ms: float
    answer_cpu_ms: float
    peak_mb: float | None
    reused_fit: bool


def measure(job: Job) -> Measurement:
    """Ask for one ranking at a time, in the order in which a server would."""
    ranker, seconds, cpu_seconds, reused = _fit(job)
    prefixes = job.problem.test.prefixes
    started, cpu_started = perf_counter(), process_time()
    with ranker:
        rankings = [as_five(ranker(prefix), ranker.alphabet_size) for prefix in prefixes[::-1]]
        answer_ms = (perf_counter() - started) * 1000 / len(prefixes)
        answer_cpu_ms = (process_time() - cpu_started) * 1000 / len(prefixes)
    per_prefix = Scorer(job.problem.test.targets).per_prefix(rankings[::-1])
    return Measurement(
        per_prefix, seconds, cpu_seconds, answer_ms, answer_cpu_ms, _peak_mb(), reused
    )


def _fit(job: Job) -> tuple[Ranker, float, float, bool]:
    entry, train = job.entry, job.problem.train
    if entry.built_in:
        fitted = fit_built_in(entry.spec, with_seed(entry.params, job.seed or 0), train)
        # A combination's own time leaves out the parts that it found already fitted.
        fits = [fitted, *getattr(fitted.player, "reused", ())]
        return (
            Ranker(fitted.player, train.alphabet_size),
            sum(fit.seconds for fit in fits),
            sum(fit.cpu_seconds for fit in fits),
            any(fit.cached for fit in fits),
        )
    model = _load_seeded(job)
    started, cpu_started = perf_counter(), process_time()
    ranker = prepare(model, train)
    return ranker, perf_counter() - started, process_time() - cpu_started, False


def _load_seeded(job: Job) -> Any:
    """Pass the seed to a model that takes one, and set the global generators for any other."""
    entry, seed = job.entry, job.seed or 0
    _seed_globals(seed)
    model = None
    if job.seed is not None:
        with suppress(ModelError):
            model = load_model(entry.spec, {**entry.params, "seed": seed})
    if model is None:
        _seed_globals(seed)
        model = load_model(entry.spec, entry.params)
    # Loading may have imported PyTorch.
    _seed_globals(seed)
    return model


def _seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def _peak_mb() -> float | None:
    if sys.platform == "linux":
        # getrusage would also count the peak of the process that started this one.
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return int(peak[1]) / 1024 if peak else None
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return None
