"""From measurements to results: means over seeds, intervals, totals and the published figures."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, stdev

import numpy as np

from spice_arena import published
from spice_arena.bench.measure import Measurement
from spice_arena.bench.plan import Entry, Job
from spice_arena.messages import Split
from spice_arena.metric import margin

# The 2016 totals leave out problem 0, which was for practice.
PRACTICE = "0"
PUBLISHED_AS = {"random": "rand", "xgboost": "xgb", "lstm": "rnn"}
# Student's t at 97.5%, by degrees of freedom.
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)


@dataclass(frozen=True)
class Result:
    """One model on one problem. ``margin`` is half the width of the 95% interval of ``score``."""

    problem: str
    model: str
    score: float
    margin: float
    split: Split
    seeds: list[int | None]
    seed_scores: list[float]
    published: float | None
    best_published: float | None
    in_total: bool
    train_seconds: float
    train_cpu_seconds: float
    answer_ms: float
    answer_cpu_ms: float
    peak_mb: float | None
    reused_fit: bool


@dataclass(frozen=True)
class Total:
    """A sum of scores, and the published sum if every one of them has a published figure."""

    problems: int
    score: float
    margin: float
    published: float | None
    best_published: float | None
    train_seconds: float


def summarise(measurements: Mapping[Job, Measurement], split: Split) -> list[Result]:
    """Give a result for each model and problem. The jobs of one must be next to each other."""
    columns = {name: column.scores for name, column in published.columns().items()}
    only_practice = all(job.problem.id_2016 == PRACTICE for job in measurements)
    results = []
    for (entry, problem), group in groupby(measurements, lambda job: (job.entry, job.problem)):
        jobs = list(group)
        runs = [measurements[job] for job in jobs]
        scores = [fmean(run.per_prefix.tolist()) for run in runs]
        over_prefixes = margin(np.mean([run.per_prefix for run in runs], axis=0))
        peaks = [run.peak_mb for run in runs if run.peak_mb is not None]
        results.append(
            Result(
                problem=problem.id,
                model=entry.label,
                score=fmean(scores),
                margin=math.hypot(over_prefixes, _margin_over_seeds(scores)),
                split=split,
                seeds=[job.seed for job in jobs],
                seed_scores=scores,
                published=columns.get(f"{_column(entry)}_{split}", {}).get(problem.id_2016 or ""),
                best_published=columns[f"best_{split}"].get(problem.id_2016 or ""),
                in_total=only_practice or problem.id_2016 != PRACTICE,
                train_seconds=fmean(run.train_seconds for run in runs),
                train_cpu_seconds=fmean(run.train_cpu_seconds for run in runs),
                answer_ms=fmean(run.answer_ms for run in runs),
                answer_cpu_ms=fmean(run.answer_cpu_ms for run in runs),
                peak_mb=max(peaks, default=None),
                reused_fit=any(run.reused_fit for run in runs),
            )
        )
    return results


def by_model(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Group results, in the order in which the models were named."""
    return {model: list(group) for model, group in groupby(results, lambda result: result.model)}


def total(results: Iterable[Result]) -> Total:
    """Sum one model's results. Test sets are independent, so margins add as squares."""
    counted = [result for result in results if result.in_total]
    return Total(
        len(counted),
        math.fsum(result.score for result in counted),
        math.hypot(*(result.margin for result in counted)),
        _sum_if_whole([result.published for result in counted]),
        _sum_if_whole([result.best_published for result in counted]),
        math.fsum(result.train_seconds for result in counted),
    )


def _sum_if_whole(figures: Sequence[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return math.fsum(known) if known and len(known) == len(figures) else None


def _margin_over_seeds(scores: Sequence[float]) -> float:
    freedom = len(scores) - 1
    if not freedom:
        return 0.0
    # Past the table, this series is right to three decimals.
    t = _T[freedom - 1] if freedom <= len(_T) else 1.96 + 2.372 / freedom + 3.1 / freedom**2
    return t * stdev(scores) / math.sqrt(len(scores))


def _column(entry: Entry) -> str | None:
    """Name the published method that a built-in player reproduces."""
    if not entry.built_in:
        return None
    if entry.spec == "hybrid":
        return f"hybrid{entry.params.get('order', 5)}"
    return PUBLISHED_AS.get(entry.spec, entry.spec)
