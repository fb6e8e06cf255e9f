"""Charts as inline SVG. Places are percentages, so a chart fits any screen and its text stays
the size of the page's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from spice_arena_server.web.pages.templating import fill

COLOURS = 6
# How many characters fit under a chart on a phone.
_AXIS_CHARACTERS = 32

Ticks = Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Series:
    """A line through points (x, y). A dashed one is grey, for reference."""

    label: str
    points: Sequence[tuple[float, float]]
    dashed: bool = False


def round_ticks(low: float, high: float, *, whole: bool = False) -> list[tuple[float, str]]:
    """Give about five round numbers that span ``low`` to ``high``, each with its label."""
    rough = max((high - low) / 5 or abs(high) / 10 or 0.2, 1 if whole else 1e-6)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    digits = max(-math.floor(math.log10(step)), 0)
    return [(n * step, f"{n * step:,.{digits}f}") for n in range(first, last + 1)]


def line_chart(
    series: Sequence[Series],
    *,
    title: str,
    x_label: str = "",
    x_ticks: Ticks | None = None,
    steps: bool = False,
) -> Markup:
    """Draw lines. With ``steps``, each value holds until the next, and the last to the edge."""
    series = [line for line in series if line.points]
    if not series:
        return Markup()
    xs, ys = zip(*(point for line in series for point in line.points), strict=True)
    x_ticks = x_ticks or round_ticks(min(xs), max(xs), whole=all(x == int(x) for x in xs))
    y_ticks = round_ticks(min(ys), max(ys))
    across = _scale(min(*xs, x_ticks[0][0]), max(*xs, x_ticks[-1][0]))
    down = _scale(y_ticks[-1][0], y_ticks[0][0])
    lines, colour = [], 0
    for line in series:
        (x, y), *rest = [(across(x), down(y)) for x, y in line.points]
        moves = "".join(f"H{x}V{y}" if steps else f"L{x} {y}" for x, y in rest)
        style = "reference" if line.dashed else f"colour-{colour % COLOURS + 1}"
        colour += not line.dashed
        lines.append((line.label, style, f"M{x} {y}h0{moves}{'H100' if steps else ''}"))
    return fill(
        "chart.html",
        title=title,
        x_label=x_label,
        x_ticks=[(across(x), label) for x, label in x_ticks],
        y_ticks=[(down(y), label) for y, label in y_ticks],
        lines=lines,
        bars=[],
    )


def bar_chart(
    bars: Sequence[tuple[str, float]], *, title: str, x_label: str = "", unit: str = ""
) -> Markup:
    """Draw a bar for each (label, value), from zero. ``unit`` follows the numbers, as % does."""
    if not bars:
        return Markup()
    values = [value for _, value in bars]
    y_ticks = round_ticks(0, max(values), whole=all(value == int(value) for value in values))
    down, width = _scale(y_ticks[-1][0], 0), 100 / len(bars)
    widest = max(len(label) for label, _ in bars) + 1
    every = math.ceil(len(bars) * widest / _AXIS_CHARACTERS)
    middles = [(round((n + 0.5) * width, 2), label) for n, (label, _) in enumerate(bars)]
    return fill(
        "chart.html",
        title=title,
        x_label=x_label,
        x_ticks=middles[::every],
        y_ticks=[(down(y), label + unit) for y, label in y_ticks],
        lines=[],
        bars=[
            ((n + 0.08) * width, 0.84 * width, down(value), f"{label}: {value:,.6g}{unit}")
            for n, (label, value) in enumerate(bars)
        ],
    )


def _scale(start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(100 * abs(value - start) / (abs(end - start) or 1), 2)
