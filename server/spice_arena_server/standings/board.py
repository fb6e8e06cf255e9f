"""What a leaderboard is made of."""

from dataclasses import dataclass
from datetime import datetime

from spice_arena.messages import Split
from spice_arena_server.competition.state import Problem, Team
from spice_arena_server.standings.results import Result


@dataclass(frozen=True, eq=False)
class Tally:
    """One team's scores on a board. The same object serves until the team finishes another run."""

    team: Team
    # The team's best run and the margin of its score, by problem, practice problems included.
    best: dict[str, Result]
    margins: dict[str, float]
    total: float
    margin: float
    # How many of the counted problems the team has finished, and how many runs in all.
    finished: int
    runs: int
    # When the total was reached, and each time that it rose.
    reached_at: datetime
    history: tuple[tuple[datetime, float], ...]


@dataclass(frozen=True)
class Gap:
    """By how much one team leads another, with the margin of the paired difference."""

    size: float
    margin: float

    @property
    def too_close(self) -> bool:
        return abs(self.size) <= self.margin


@dataclass(frozen=True)
class Line:
    """A baseline or a suspended team has no rank. ``behind`` compares with the rank above."""

    rank: int | None
    tally: Tally
    behind: Gap | None


@dataclass(frozen=True, eq=False)
class Board:
    """The standings on one split, best first. A team with no finished run has no line."""

    split: Split
    # The problems that have a column, and those among them that totals are summed over.
    shown: list[Problem]
    counted: list[Problem]
    frozen_at: datetime | None
    lines: list[Line]

    @property
    def ranked(self) -> list[Line]:
        return [line for line in self.lines if line.rank]
