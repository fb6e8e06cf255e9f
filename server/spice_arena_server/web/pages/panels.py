"""The part of a page that changes with the results. It is the same for every viewer of a topic,
so it is rendered once per change, for pages and for their event streams alike."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from markupsafe import Markup

from spice_arena.messages import Split
from spice_arena.published import Finalist, finalists_source
from spice_arena_server.competition.visibility import Viewer, frozen_at, scores_open
from spice_arena_server.service import Transaction
from spice_arena_server.standings.board import Board, Line, Tally
from spice_arena_server.standings.boards import board_for, board_for_the_room
from spice_arena_server.standings.of_2016 import best_of_2016, finalists_on, published_on
from spice_arena_server.standings.progress import runs_under_way
from spice_arena_server.web.pages.templating import fill
from spice_arena_server.web.pages.timeline import phase, timeline
from spice_arena_server.web.pages.urls import Urls

View = Literal["board", "projector"]
MOST_UNDER_WAY = 8


@dataclass(frozen=True)
class Topic:
    """What a panel shows. With no split it is the public one, and from the reveal the private."""

    url: Urls
    view: View
    split: Split | None
    problem_id: str | None
    for_host: bool

    @property
    def events_url(self) -> str:
        return self.url("/events", view=self.view, split=self.split, problem=self.problem_id)


@dataclass(frozen=True)
class _Drawing:
    """All that a panel depends on. A change to the competition makes a new board."""

    topic: Topic
    board: Board
    phase: str
    under_way: tuple[tuple[int, str, str, Split, int, int], ...]
    freeze: str


def board_of(tx: Transaction, viewer: Viewer, topic: Topic) -> Board:
    """Give the board of a topic, or refuse if ``viewer`` may not see it."""
    split = topic.split or _usual_split(tx, topic)
    if topic.view == "projector":
        return board_for_the_room(tx, viewer, split)
    return board_for(tx, viewer, split, topic.problem_id)


def panel(tx: Transaction, viewer: Viewer, topic: Topic) -> Markup:
    competition, board = tx.competition, board_of(tx, viewer, topic)
    open_runs = runs_under_way(tx, MOST_UNDER_WAY) if topic.view == "projector" else []
    under_way = tuple(
        (r.id, competition.teams[r.team_id].name, r.problem_id, r.split, r.answered, r.total)
        for r in open_runs
    )
    frozen = frozen_at(competition, tx.now)
    freeze = competition.settings.show(frozen) if frozen else ""
    drawing = _Drawing(topic, board, phase(competition, tx.now), under_way, freeze)
    drawn = _drawn.get(topic)
    if drawn is None or drawn[0] != drawing:
        drawn = _drawn[topic] = drawing, _draw(tx, drawing)
    return drawn[1]


# The latest panel of each topic. A topic gets here only if its board exists, so they are few.
_drawn: dict[Topic, tuple[_Drawing, Markup]] = {}


def _usual_split(tx: Transaction, topic: Topic) -> Split:
    problems = [p for p in tx.competition.released if topic.problem_id in (None, p.id)]
    splits = {split for problem in problems for split in problem.test_sets}
    final = tx.competition.revealed_at or "public" not in splits
    return "private" if final and "private" in splits else "public"


def _draw(tx: Transaction, drawing: _Drawing) -> Markup:
    topic, board, competition = drawing.topic, drawing.board, tx.competition
    private_open = scores_open(competition, "private")
    finalists = finalists_on(tx, board)
    values: dict[str, object] = {
        "url": topic.url,
        "settings": competition.settings,
        "board": board,
        "phase": drawing.phase,
        "freeze": drawing.freeze,
        "host_only": topic.for_host and board.split == "private" and not private_open,
        "private_open": private_open or topic.for_host,
    }
    if topic.view == "projector":
        values |= {"finalists": finalists, "revealed": competition.revealed_at}
        return fill("projector_panel.html", **values, under_way=drawing.under_way)
    values["chart"] = timeline(board, competition.settings.zone)
    if topic.problem_id:
        problem = board.shown[0]
        published = published_on(tx, problem, board.split)
        ends = [t.tally.total + side * t.tally.margin for t in board.lines for side in (-1, 1)]
        low, high = min(ends, default=0), max(ends, default=1)
        return fill(
            "problem_panel.html",
            **values,
            problem=problem,
            published=published,
            along=lambda value: f"{2 + 96 * (value - low) / (high - low or 1):.1f}%",
        )
    rows: list[Line | Finalist] = [*board.lines, *finalists]
    rows.sort(key=lambda row: -(row.tally if isinstance(row, Line) else row).total)
    best = best_of_2016(tx, board)
    comparable = bool(board.counted) and all(problem.id in best for problem in board.counted)
    return fill(
        "board_panel.html",
        **values,
        rows=rows,
        cells=_cells_by_tally(board),
        runs=sum(line.tally.runs for line in board.ranked),
        best_of_2016=best,
        total_of_2016=math.fsum(best[p.id] for p in board.counted) if comparable else None,
        finalists_source=finalists_source() if finalists else "",
    )


def _cells_by_tally(board: Board) -> dict[Tally, Markup]:
    columns = tuple(problem.id for problem in board.shown)
    tallies = [line.tally for line in board.ranked]
    top = {
        key: max((t.best[key].score for t in tallies if key in t.best), default=None)
        for key in columns
    }
    return {
        line.tally: _cells(
            line.tally,
            columns,
            len(board.counted),
            tuple(
                key for key, run in line.tally.best.items() if line.rank and run.score == top[key]
            ),
        )
        for line in board.lines
    }


@lru_cache(maxsize=1024)
def _cells(tally: Tally, columns: tuple[str, ...], counted: int, leads: tuple[str, ...]) -> Markup:
    """Render what a line holds whatever its rank. It is most of a board, and seldom changes."""
    cells = fill("board_cells.html", tally=tally, columns=columns, counted=counted, leads=leads)
    return cells.replace("\n", "")
