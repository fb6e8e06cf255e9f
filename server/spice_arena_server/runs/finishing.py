"""Finishing a run: its rankings, its score and the lock go into one transaction."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, insert, update

from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.runs.records import RunRecord, get_run
from spice_arena_server.service import Transaction
from spice_arena_server.storage.packing import fold
from spice_arena_server.storage.schema import competition, folded_rankings, rankings, runs


def finish(tx: Transaction, run: RunRecord, table: NDArray[np.int32]) -> RunRecord:
    """Close ``run`` with ``table``, which holds five ranks for each of its positions."""
    problem = tx.competition.problems[run.problem_id]
    score = served_set(tx, problem, run.split).scorer.score(table)
    tx.sql.execute(insert(folded_rankings).values(run_id=run.id, packed=fold(table)))
    tx.sql.execute(delete(rankings).filter_by(run_id=run.id))
    tx.sql.execute(
        update(runs).filter_by(id=run.id).values(state="finished", finished_at=tx.now, score=score)
    )
    if run.split == "private":
        still_open = update(runs).filter_by(
            team_id=run.team_id, problem_id=problem.id, state="open"
        )
        tx.sql.execute(still_open.values(state="locked"))
    tx.sql.execute(update(competition).values(results=competition.c.results + 1))
    return get_run(tx, run.id)
