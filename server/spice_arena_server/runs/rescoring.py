"""Scoring every finished run again from its stored rankings."""

from dataclasses import dataclass

from sqlalchemy import update

from spice_arena.messages import Split
from spice_arena_server.competition.audit import Act
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.runs.records import find_runs, rankings_of
from spice_arena_server.service import Service
from spice_arena_server.storage.schema import runs

# Another processor may round the last digit of a logarithm the other way.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Difference:
    run: int
    team: str
    problem: str
    split: Split
    stored: float | None
    recomputed: float


def rescore(service: Service, *, write: bool = False) -> tuple[int, list[Difference]]:
    """Give how many runs were scored again, and those whose stored score is another."""
    differences = []
    with service.reading() as tx:
        finished = find_runs(tx, state="finished")
        for run in finished:
            served = served_set(tx, tx.competition.problems[run.problem_id], run.split)
            score = served.scorer.score(rankings_of(tx, run))
            if run.score is None or not abs(score - run.score) <= TOLERANCE:
                team = tx.competition.teams[run.team_id].name
                differences.append(
                    Difference(run.id, team, run.problem_id, run.split, run.score, score)
                )
    if write and differences:
        with service.writing() as tx:
            for each in differences:
                still_finished = update(runs).filter_by(id=each.run, state="finished")
                tx.sql.execute(still_finished.values(score=each.recomputed))
            tx.record(Act.RESCORED, detail=f"runs changed: {len(differences)}")
    return len(finished), differences
