"""The published figures that go with a board, where its problems are those of 2016."""

from spice_arena import published
from spice_arena.messages import Split
from spice_arena.published import Column, Finalist
from spice_arena_server.competition.state import Problem
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.service import Transaction
from spice_arena_server.standings.board import Board

_IN_THE_FINAL = {str(number) for number in range(1, 16)}

# What each problem was made from, after Table 1 of Balle, Eyraud, Luque, Quattoni and Verwer 2016.
ORIGINS = {
    "0": "The practice problem of 2016.",
    "1": "Drawn from a non-stationary hidden Markov model with two states.",
    "2": "Drawn from a non-stationary hidden Markov model with two states.",
    "3": "Drawn from a non-stationary hidden Markov model with four states.",
    "4": "English verbs from the Penn Treebank, a character at a time.",
    "5": "English text from the Penn Treebank, a character at a time.",
    "6": "Traces of the reactive program 34 of the RERS 2013 challenge.",
    "7": "Proteins of the Pfam family PF13855.",
    "8": "Spanish sentences from the Ancora corpus, as simplified parts of speech.",
    "9": "Traces of the reactive program 42 of the RERS 2013 challenge.",
    "10": "Proteins of the Pfam family PF00400.",
    "11": "English lemmas from the Flickr-8000 corpus.",
    "12": "Drawn from a machine made by the PAutomaC generator.",
    "13": "English spelling corrections from the Twitter Typo Corpus.",
    "14": "Drawn from an automaton that ALERGIA learned on problem 4 of 2016.",
    "15": "Drawn from an automaton that ALERGIA learned on problem 5 of 2016.",
}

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


def description_of(tx: Transaction, problem: Problem) -> str:
    """Give the host's description, or for want of one what the problem was made from in 2016."""
    return problem.description or ORIGINS.get(id_in_2016(tx, problem) or "", "")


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
