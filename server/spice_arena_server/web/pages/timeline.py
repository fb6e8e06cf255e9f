"""The chart of best scores over time, and the line that says where play stands."""

import math
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from markupsafe import Markup

from spice_arena_server.competition.state import Competition
from spice_arena_server.standings.board import Board, Tally
from spice_arena_server.web.pages.charts import Series, line_chart

LEADERS = 5

_DAY = 24 * 60
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720)
_MOST_STEPS = 4


def phase(competition: Competition, now: datetime) -> str:
    settings = competition.settings
    if competition.revealed_at:
        return "Results revealed"
    if settings.opens_at and now < settings.opens_at:
        return f"Opens {settings.show(settings.opens_at)}"
    if settings.closes_at:
        word = "Open until" if now < settings.closes_at else "Closed"
        return f"{word} {settings.show(settings.closes_at)}"
    return "Open for play"


def timeline(board: Board, zone: ZoneInfo) -> Markup:
    """Chart the leading teams against the best baseline."""
    leaders = tuple(line.tally for line in board.ranked[:LEADERS] if line.tally.history)
    baseline = next((line.tally for line in board.lines if line.tally.team.baseline), None)
    what = "score" if len(board.counted) == 1 else "total"
    return _chart(leaders, baseline, zone, f"Best {what} over time") if leaders else Markup()


@lru_cache(maxsize=64)
def _chart(
    leaders: tuple[Tally, ...], baseline: Tally | None, zone: ZoneInfo, title: str
) -> Markup:
    first = min(tally.history[0][0] for tally in leaders).astimezone(zone)
    last = max(tally.reached_at for tally in leaders)
    end = last + max((last - first) / 20, timedelta(minutes=1))
    ticks = _time_ticks(first, end)
    series = [
        Series(t.team.name, [(at.timestamp(), y) for at, y in (*t.history, (end, t.total))])
        for t in leaders
    ]
    if baseline:
        label = f"{baseline.team.name} (baseline)"
        series.append(Series(label, [(ticks[0][0], baseline.total)], dashed=True))
    return line_chart(series, title=f"{title} ({first:%Z})", x_ticks=ticks, steps=True)


def _time_ticks(first: datetime, last: datetime) -> list[tuple[float, str]]:
    rough = (last - first).total_seconds() / 60 / _MOST_STEPS
    minutes = next((step for step in _STEPS if step >= rough), math.ceil(rough / _DAY) * _DAY)
    step, midnight = timedelta(minutes=minutes), first.replace(hour=0, minute=0, second=0)
    midnight = midnight.replace(microsecond=0)
    times = [midnight + (first - midnight) // step * step]
    while times[-1] + step <= last:
        times.append(times[-1] + step)
    pattern = "%d %b" if minutes >= _DAY else "%a %Hh" if minutes > 240 else "%H:%M"
    return [(time.timestamp(), time.strftime(pattern)) for time in times]
