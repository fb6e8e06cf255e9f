"""The board that a viewer may see."""

import threading
from weakref import WeakKeyDictionary

from sqlalchemy import Engine

from spice_arena.errors import RefusedError
from spice_arena.messages import Split
from spice_arena_server.competition.visibility import Viewer, frozen_at, require_board, scores_open
from spice_arena_server.problems.catalogue import require_split
from spice_arena_server.service import Transaction
from spice_arena_server.standings.board import Board
from spice_arena_server.standings.intervals import Margins
from spice_arena_server.standings.results import Ledger
from spice_arena_server.standings.tallying import Scope, Tallier


def board_for(
    tx: Transaction, viewer: Viewer, split: Split, problem_id: str | None = None
) -> Board:
    """Give the overall board, or one problem's. The host's is never frozen."""
    require_board(tx.competition, viewer, split)
    return _board(tx, split, problem_id, for_host=viewer.host)


def board_for_the_room(tx: Transaction, viewer: Viewer, split: Split) -> Board:
    """Give the board as teams see it, even to the host, whose screen may be on the projector."""
    require_board(tx.competition, viewer, split)
    if not scores_open(tx.competition, split):
        raise RefusedError("secret", "the projector shows private scores only after the reveal")
    return _board(tx, split, None, for_host=False)


class _Memory:
    """What is kept about one database between requests."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._ledger = Ledger()
        self._margins = Margins()
        self._talliers: dict[Scope, Tallier] = {}

    def board(self, tx: Transaction, scope: Scope) -> Board:
        with self._lock:
            if self._ledger.revision != tx.competition.revision:
                self._talliers.clear()
            self._ledger.catch_up(tx)
            if scope not in self._talliers:
                self._talliers[scope] = Tallier(tx, scope, self._margins)
            return self._talliers[scope].board(tx, self._ledger)


_memories: WeakKeyDictionary[Engine, _Memory] = WeakKeyDictionary()


def _board(tx: Transaction, split: Split, problem_id: str | None, *, for_host: bool) -> Board:
    if problem_id is not None:
        require_split(tx.competition.problem(problem_id), split)
    until = None if for_host else frozen_at(tx.competition, tx.now)
    memory = _memories.setdefault(tx.sql.engine, _Memory())
    return memory.board(tx, Scope(split, problem_id, until, with_suspended=for_host))
