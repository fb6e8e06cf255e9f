"""The rules of play, as plain functions. Each returns quietly, or raises the refusal."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta

from spice_arena import ranking as rankings
from spice_arena.errors import RefusedError
from spice_arena.messages import Split
from spice_arena_server.competition.settings import Settings
from spice_arena_server.competition.state import Competition, Problem, Team
from spice_arena_server.runs.records import RunRecord

MAX_OPEN_RUNS = 1000
NEVER = datetime.max.replace(tzinfo=UTC)
ALWAYS_PAST = datetime.min.replace(tzinfo=UTC)


def closing_time(settings: Settings, team: Team) -> datetime | None:
    """Give the time from which ``team`` can start no run."""
    if settings.closes_at is None:
        return None
    return settings.closes_at + timedelta(minutes=team.extra_minutes)


def end_of_grace(settings: Settings, team: Team) -> datetime:
    """Give the time from which the open runs of ``team`` take no ranking."""
    closes_at = closing_time(settings, team)
    return closes_at + timedelta(minutes=settings.grace_minutes) if closes_at else NEVER


def quota_day(settings: Settings, now: datetime) -> tuple[datetime, datetime]:
    """Give the start and the end of the day over which quotas are being counted."""
    midnight = datetime.combine(now.astimezone(settings.zone).date(), time(), settings.zone)
    return midnight.astimezone(UTC), (midnight + timedelta(days=1)).astimezone(UTC)


def quota_left(settings: Settings, earlier: Sequence[RunRecord], now: datetime) -> int | None:
    """Count the public runs that a team may still start today, given its runs on the problem."""
    if settings.daily_quota is None:
        return None
    since, _ = quota_day(settings, now)
    used = sum(
        r.split == "public" and r.state != "voided" and r.started_at >= since for r in earlier
    )
    return max(settings.daily_quota - used, 0)


def private_attempt(earlier: Sequence[RunRecord]) -> RunRecord | None:
    """Find the private run that counts, among a team's runs on one problem."""
    return next((r for r in earlier if r.split == "private" and r.state != "voided"), None)


def check_start(
    competition: Competition, team: Team, split: Split, earlier: Sequence[RunRecord], now: datetime
) -> None:
    """May ``team`` start a new run, given its ``earlier`` runs on the problem?"""
    settings = competition.settings
    attempt = private_attempt(earlier)
    if attempt and attempt.state == "finished":
        raise _locked(attempt)
    _check_not_revealed(competition)
    if settings.opens_at and now < settings.opens_at:
        raise RefusedError("not_open", f"play opens at {settings.show(settings.opens_at)}")
    closes_at = closing_time(settings, team)
    if closes_at and now >= closes_at:
        raise RefusedError("closed", f"play closed at {settings.show(closes_at)}; no run can start")
    if split == "private" and not team.approved:
        message = "the host must approve your team before it starts a private run"
        raise RefusedError("not_approved", message)
    if split == "public" and quota_left(settings, earlier, now) == 0:
        raise RefusedError(
            "quota",
            f"your team has used today's quota of public runs on this problem "
            f"({settings.daily_quota}); it resets at {settings.show(quota_day(settings, now)[1])}",
        )


def check_open_runs(count: int) -> None:
    if count >= MAX_OPEN_RUNS:
        raise RefusedError(
            "too_many",
            f"your team has {count:,} unfinished runs, which is the limit; finish some, or ask "
            "the host to void them",
        )


def check_position(run: RunRecord, position: int) -> None:
    """Is ``position`` one whose prefix the team has been given? This comes before all else."""
    if run.state == "voided":
        raise RefusedError("voided", f"the host voided run {run.name!r}: {run.void_reason}")
    if not 1 <= position <= min(run.position, run.total):
        where = "is finished" if run.finished_at else f"is waiting for prefix {run.position}"
        message = f"run {run.name!r} {where}, so prefix {str(position)[:20]} cannot be answered"
        raise RefusedError("wrong_position", message)


def check_ranking(ranking: Sequence[int], position: int, problem: Problem) -> None:
    if fault := rankings.fault(ranking, problem.alphabet_size, f"problem {problem.id}"):
        raise RefusedError("bad_ranking", f"ranking for prefix {position} {fault}")


def check_repeat(run: RunRecord, position: int, stored: list[int], sent: list[int]) -> None:
    """The first answer stands: is ``sent`` the same again?"""
    if sent != stored:
        advice = "; to play another model, use a new name" if run.split == "public" else ""
        raise RefusedError(
            "already_answered",
            f"prefix {position} of run {run.name!r} has a different ranking already, and the "
            f"first answer stands{advice}",
        )


def check_continue(competition: Competition, team: Team, run: RunRecord, now: datetime) -> None:
    """May ``run`` take its next ranking?"""
    if run.state == "locked":
        raise _locked(run)
    _check_not_revealed(competition)
    deadline = end_of_grace(competition.settings, team)
    if now >= deadline:
        message = f"play closed for open runs at {competition.settings.show(deadline)}"
        raise RefusedError("closed", message)


def _check_not_revealed(competition: Competition) -> None:
    if competition.revealed_at:
        raise RefusedError("closed", "the host has revealed the results, which ends play")


def _locked(run: RunRecord) -> RefusedError:
    return RefusedError(
        "locked",
        f"your team has finished its one private run on problem {run.problem_id}, "
        "so it can play that problem no more",
    )
