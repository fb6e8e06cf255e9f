"""Results as a picture: a panel for each problem, and one for the total."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from spice_arena.bench.results import Result, Total, by_model, total
from spice_arena.terminal import plain

PANELS_A_ROW = 4
LABEL_LENGTH = 32


def draw(results: Sequence[Result]) -> Figure:
    """Draw each model's score and interval, beside what was published."""
    models = by_model(results)
    panels: dict[str, list[Result | Total]] = {}
    for result in results:
        panels.setdefault(f"problem {plain(result.problem)}", []).append(result)
    if len(panels) > 1:
        totals = [total(own) for own in models.values()]
        panels[f"total of {totals[0].problems}"] = [*totals]

    across = min(len(panels), PANELS_A_ROW)
    down = math.ceil(len(panels) / across)
    size = (3 + 2.3 * across, 0.8 + down * (0.7 + 0.2 * len(models)))
    figure = Figure(figsize=size, layout=ConstrainedLayoutEngine(w_pad=0.15))
    labels = [_shortened(plain(model)) for model in models]
    legend = {}
    for index, (title, cells) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        _draw_panel(axes, cells)
        axes.set_title(title, fontsize="medium", parse_math=False)
        shown = labels if index % across == 0 else [""] * len(labels)
        axes.set_yticks(range(len(labels)), shown, parse_math=False)
        legend.update(
            {text: mark for mark, text in zip(*axes.get_legend_handles_labels(), strict=True)}
        )
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=3, frameon=False)
    figure.supxlabel(f"NDCG@5 on the {results[0].split} test set", fontsize="medium")
    return figure


def _draw_panel(axes: Axes, cells: Sequence[Result | Total]) -> None:
    scores, margins = [cell.score for cell in cells], [cell.margin for cell in cells]
    axes.errorbar(
        scores, range(len(cells)), xerr=margins, fmt="o", ms=4, c="#0072b2", label="ours, ±95%"
    )
    known = {row: cell.published for row, cell in enumerate(cells) if cell.published is not None}
    if known:
        axes.plot(
            [*known.values()], [*known], "D", ms=5, c="#d55e00", mfc="none", label="published"
        )
    if (best := cells[0].best_published) is not None:
        axes.axvline(best, c="0.4", ls="--", lw=0.8, label="best of 2016")
    axes.set_ylim(len(cells) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="y", color="0.92")
    axes.spines[["top", "right"]].set_visible(False)


def _shortened(label: str) -> str:
    return label if len(label) <= LABEL_LENGTH else "…" + label[1 - LABEL_LENGTH :]
