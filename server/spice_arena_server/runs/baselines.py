"""Built-in players on the board, as lines to beat. They are scored like anyone, and unranked."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from spice_arena.errors import RefusedError
from spice_arena.models import load_model, prepare
from spice_arena.players import player_class
from spice_arena.ranking import as_five
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.state import Problem
from spice_arena_server.problems.catalogue import load_train, served_set
from spice_arena_server.runs.finishing import finish
from spice_arena_server.runs.records import find_runs
from spice_arena_server.runs.starting import insert_run
from spice_arena_server.service import Service, Transaction
from spice_arena_server.teams.accounts import baseline_id


def play_baseline(
    service: Service,
    player: str,
    problem_ids: Sequence[str] | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    on_problem: Callable[[str], object] = lambda _: None,
) -> list[str]:
    """Play both splits of the given problems, or of all that have a training file.

    What the baseline has played already is left alone. Gives the ids of the problems played now.
    """
    player_class(player)  # Only a built-in name is taken: a SPEC could run any program.
    competition = service.current()
    if problem_ids is None:
        problem_ids = [problem.id for problem in competition.problems.values() if problem.train]
    problems = [competition.problem(problem_id, for_host=True) for problem_id in problem_ids]
    played = []
    for problem in problems:
        if _play(service, player, problem, settings):
            played.append(problem.id)
        on_problem(problem.id)
    return played


def _play(
    service: Service, player: str, problem: Problem, settings: Mapping[str, object] | None
) -> bool:
    with service.reading() as tx:
        done = _splits_played(tx, player, problem)
        sets = {
            split: served_set(tx, problem, split)
            for split in problem.test_sets
            if split not in done
        }
        if not sets:
            return False
        train = load_train(tx, problem)
    ranker = prepare(load_model(player, settings), train)
    tables = {
        split: np.array(
            [as_five(ranker(p), problem.alphabet_size) for p in served.prefixes], np.int32
        )
        for split, served in sets.items()
    }
    with service.writing() as tx:
        if tx.competition.problems[problem.id].test_sets != problem.test_sets:
            raise RefusedError("conflict", f"problem {problem.id} changed meanwhile; try again")
        team_id = baseline_id(tx, player)
        taken = len(find_runs(tx, team_id=team_id, problem_id=problem.id, state="voided"))
        name = f"{player}-{taken + 1}" if taken else player
        done = _splits_played(tx, player, problem)
        for split, table in tables.items():
            if split not in done:
                finish(tx, insert_run(tx, team_id, problem.id, split, name), table)
        tx.record(Act.BASELINE_PLAYED, player, f"problem {problem.id}")
    return True


def _splits_played(tx: Transaction, player: str, problem: Problem) -> set[str]:
    ids = {
        team.id for team in tx.competition.teams.values() if team.baseline and team.name == player
    }
    finished = find_runs(tx, problem_id=problem.id, state="finished")
    return {run.split for run in finished if run.team_id in ids}
