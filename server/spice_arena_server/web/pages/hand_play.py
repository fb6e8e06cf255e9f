"""The page for playing by hand. All of its state is in the address, and none on the server."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from spice_arena.errors import RefusedError
from spice_arena.ranking import END, RANKS, fault
from spice_arena_server.competition.state import Problem
from spice_arena_server.problems.by_hand import puzzles
from spice_arena_server.problems.catalogue import shown_labels
from spice_arena_server.problems.statistics import COMMONEST, statistics
from spice_arena_server.web.pages.routing import ThePage, page_router
from spice_arena_server.web.pages.symbols import Labels, chips, label_of, symbol_named

router = page_router()


class Game(BaseModel):
    """Where a game stands, and the button that was pressed."""

    puzzle: int | None = None
    played: int = Field(0, ge=0, le=10**6)
    yours: float = Field(0, ge=0, le=10**6)
    trigrams: float = Field(0, ge=0, le=10**6)
    ranking: list[int] = Field([], max_length=RANKS)
    pick: int | None = None
    typed: str = ""
    done: bool = False


@router.get("/problems/{problem_id}/by-hand")
def play_by_hand(page: ThePage, problem_id: str, game: Annotated[Game, Query()]) -> Response:
    with page.service.reading() as tx:
        problem = tx.competition.problem(problem_id, for_host=page.viewer.host)
        pool, facts = puzzles(tx, problem), statistics(tx, problem)
        labels = shown_labels(tx, problem)
    any_one = tx.now.microsecond + tx.now.second
    number = (any_one if game.puzzle is None else game.puzzle) % len(pool)
    puzzle, size = pool[number], problem.alphabet_size
    ranking, error = _ranking(game, problem, labels)
    answered = not error and bool(ranking) and (game.done or len(ranking) == min(RANKS, size + 1))
    offered = range(size) if size <= COMMONEST else [symbol for symbol, _ in facts.commonest]
    return page.render(
        "by_hand.html",
        problem=problem,
        game=game,
        number=number,
        puzzle=puzzle,
        ranking=ranking,
        error=error,
        scores=[puzzle.score(each, size) for each in (ranking, puzzle.trigram)] if answered else [],
        palette=[(symbol, label_of(symbol, labels)) for symbol in (*offered, END)],
        all_offered=size <= COMMONEST,
        chips=lambda symbols, hit=None: chips(symbols, labels, hit),
    )


def _ranking(game: Game, problem: Problem, labels: Labels) -> tuple[list[int], str]:
    """Apply the button, which adds a symbol or takes it back. Gives what went wrong too."""
    size = problem.alphabet_size
    before = [symbol for symbol in dict.fromkeys(game.ranking) if END <= symbol < size]
    pick = game.pick
    if pick is None and game.typed.strip():
        try:
            pick = symbol_named(game.typed, labels)
        except RefusedError as refusal:
            return before, refusal.message
    if pick is None:
        return before, ""
    after = [symbol for symbol in before if symbol != pick] if pick in before else [*before, pick]
    wrong = fault(after, size, f"problem {problem.id}") if after else None
    return (before, f"that ranking {wrong}") if wrong else (after, "")
