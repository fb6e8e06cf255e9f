"""A board as the API gives it."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from pydantic import Field

from spice_arena.messages import Leaderboard, Standing
from spice_arena_server.standings.board import Board, Line


class FullStanding(Standing):
    """A team's line on the leaderboard, with its intervals."""

    margin: float = Field(description="Half the width of the total's 95% interval.")
    margins: dict[str, float] = Field(description="The same for each score.")
    too_close_to_call: bool = Field(description="Against the rank above, by a paired comparison.")
    reached_at: datetime = Field(description="When the total was reached, which settles ties.")
    suspended: bool = Field(description="Only the host sees suspended teams, and with no rank.")


class FullLeaderboard(Leaderboard):
    """The standings on one split, best first."""

    standings: Sequence[FullStanding]  # type: ignore[assignment]
    frozen_at: datetime | None = Field(description="Runs finished from this time on are left out.")


@lru_cache(maxsize=8)
def leaderboard_json(board: Board) -> str:
    return FullLeaderboard(
        split=board.split,
        problems=[problem.id for problem in board.counted],
        standings=[_standing(line) for line in board.lines],
        frozen_at=board.frozen_at,
    ).model_dump_json()


@lru_cache(maxsize=1024)
def _standing(line: Line) -> FullStanding:
    tally = line.tally
    return FullStanding(
        rank=line.rank,
        team=tally.team.name,
        total=tally.total,
        finished=tally.finished,
        baseline=tally.team.baseline,
        scores={key: result.score for key, result in tally.best.items()},
        margin=tally.margin,
        margins=tally.margins,
        too_close_to_call=bool(line.behind and line.behind.too_close),
        reached_at=tally.reached_at,
        suspended=tally.team.suspended,
    )
