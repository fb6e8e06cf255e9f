"""The published figures that go with a board, where its problems are those of 2016."""

from spice_arena import published
from spice_arena.messages import Split
from spice_arena.published import Column, Finalist
from spice_arena_server.competition.state import Problem
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.service import Transaction
from spice_arena_server.standings.board import Board

_IN_THE_FINAL = {str(number) for number in range(1, 16)}

# Keyed by content, so an entry is never out of date.
_ids: dict[str, str | None] = {}


def id_in_2016(tx: Transaction, problem: Problem) -> str | None:
    """Give the number that ``problem`` had in 2016, whatever its id is here."""
    stored = problem.test_sets.get("public")
    if stored is None:
        return None
    if stored.sha256 not in _ids:
        _ids[stored.sha256] = published.identify(served_set(tx, problem, "public").prefixes)
    return _ids[stored.sha256]


def published_on(tx: Transaction, problem: Problem, split: Split) -> list[tuple[Column, float]]:
    """List the scores published for one split of a problem, the best first."""
    number = id_in_2016(tx, problem)
    if number is None:
        return []
    found = [
        (column, column.scores[number])
        for column in published.columns().values()
        if column.split == split and number in column.scores
    ]
    return sorted(found, key=lambda pair: (-pair[1], not pair[0].title.startswith("Best")))


def best_of_2016(tx: Transaction, board: Board) -> dict[str, float]:
    """Give the best published score on the board's split, by the problems' ids here."""
    numbers = {p.id: number for p in board.shown if (number := id_in_2016(tx, p))}
    best = published.columns()[f"best_{board.split}"].scores if numbers else {}
    return {key: best[number] for key, number in numbers.items() if number in best}


def finalists_on(tx: Transaction, board: Board) -> list[Finalist]:
    """Give the ten final totals of 2016, if this is a revealed board that counts all 15."""
    if board.split != "private" or tx.competition.revealed_at is None:
        return []
    numbers = {id_in_2016(tx, problem) for problem in board.counted}
    return published.finalists() if numbers >= _IN_THE_FINAL else []
