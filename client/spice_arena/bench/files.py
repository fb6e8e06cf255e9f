"""The files that a bench leaves in its output folder."""

from collections.abc import Sequence
from pathlib import Path

from spice_arena.bench.results import Result
from spice_arena.bench.tables import as_csv, as_latex, as_markdown
from spice_arena.errors import ModelError
from spice_arena.players import needing_extra
from spice_arena.terminal import note

TABLES = {"scores.csv": as_csv, "scores.tex": as_latex, "scores.md": as_markdown}
PLOTS = ("scores.png", "scores.pdf")


def write_files(results: Sequence[Result], folder: Path) -> None:
    """Write the tables, and the plot if Matplotlib is there."""
    for name, table in TABLES.items():
        (folder / name).write_text(table(results), encoding="utf-8", newline="")
    written = list(TABLES)
    try:
        with needing_extra("The plot"):
            from spice_arena.bench.plot import draw
    except ModelError as error:
        note(str(error))
    else:
        figure = draw(results)
        for name in PLOTS:
            figure.savefig(folder / name, dpi=150)
        written += PLOTS
    note(f"Wrote {', '.join(written)} in {folder}.")
