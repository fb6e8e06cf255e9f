"""The one rule of who may see what. Every route that shows a score or a target asks here."""

from dataclasses import dataclass
from datetime import datetime

from spice_arena.errors import RefusedError
from spice_arena.messages import Split
from spice_arena_server.competition.state import Competition, Problem, Team


@dataclass(frozen=True)
class Viewer:
    """Who is looking: the host, a team, or with neither a visitor."""

    team: Team | None = None
    host: bool = False


VISITOR = Viewer()
HOST = Viewer(host=True)


def scores_open(competition: Competition, split: Split) -> bool:
    """Whether teams and visitors may see scores on ``split``, of released problems."""
    return (
        split == "public"
        or competition.revealed_at is not None
        or competition.settings.show_private_scores
    )


def own_score_open(competition: Competition, problem: Problem, split: Split) -> bool:
    """Whether a team may see the score of a run of its own."""
    return split == "public" or (problem.released and scores_open(competition, split))


def frozen_at(competition: Competition, now: datetime) -> datetime | None:
    """Give the time at which the board stopped, if it is frozen now."""
    freeze_at = competition.settings.freeze_at
    frozen = freeze_at is not None and freeze_at <= now and competition.revealed_at is None
    return freeze_at if frozen else None


def require_board(competition: Competition, viewer: Viewer, split: Split) -> None:
    """Refuse unless ``viewer`` may see other teams' scores on ``split``."""
    if viewer.host:
        return
    if competition.settings.board_needs_sign_in and viewer.team is None:
        raise RefusedError("bad_token", "this leaderboard is for teams; sign in with your token")
    if not scores_open(competition, split):
        raise RefusedError("secret", "private scores are secret until the host reveals them")


def require_answers(competition: Competition, viewer: Viewer) -> None:
    """Refuse unless ``viewer`` may see test prefixes, targets and scores of single prefixes."""
    require_board(competition, viewer, "public")
    if not viewer.host and competition.revealed_at is None:
        raise RefusedError("secret", "test sets and their targets are secret until the reveal")
