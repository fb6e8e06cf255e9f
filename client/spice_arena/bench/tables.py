"""Results as tables: for the terminal, a spreadsheet, a paper and a README."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields

from spice_arena.bench.results import Result, Total, by_model, total
from spice_arena.terminal import plain

TERMINAL_COLUMNS = (
    *("model", "problem", "score", "±95%", "published", "best 2016"),
    *("train s", "answer ms", "peak MB"),
)
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"[": "{[}", "]": "{]}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
}


def terminal_table(results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """Give the titles and rows of a long table, without the columns that would be empty."""
    rows = []
    for model, own in by_model(results).items():
        for result in own:
            costs = _figure(result.answer_ms, 2), _figure(result.peak_mb, 0)
            rows.append([model, result.problem, *_scores(result), *costs])
        if len(own) > 1:
            rows.append([model, f"total of {total(own).problems}", *_scores(total(own)), "", ""])
    kept = [index for index, column in enumerate(zip(*rows, strict=True)) if any(column)]
    return [TERMINAL_COLUMNS[i] for i in kept], [[row[i] for i in kept] for row in rows]


def as_csv(results: Sequence[Result]) -> str:
    """Write every field, in full precision, a row for each model and problem."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(field.name for field in fields(Result))
    writer.writerows(map(_csv_cell, asdict(result).values()) for result in results)
    return text.getvalue()


def as_latex(results: Sequence[Result]) -> str:
    """Write a tabular, which needs the package booktabs. The best of each row is in bold."""
    head, *rows = _wide(
        results, lambda text: "".join(_LATEX.get(c, c) for c in text), r"\textbf{%s}", r" $\pm$ "
    )
    lines = [" & ".join(row) + r" \\" for row in (head, *rows)]
    problems = len({result.problem for result in results})
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}. NDCG@5, with 95% intervals.",
            rf"\begin{{tabular}}{{l{'r' * (len(head) - 1)}}}",
            *(r"\toprule", lines[0], r"\midrule", *lines[1 : 1 + problems]),
            *(r"\midrule", *lines[1 + problems :], r"\bottomrule"),
            "\\end{tabular}\n",
        ]
    )


def as_markdown(results: Sequence[Result]) -> str:
    """Write the same table as ``as_latex``."""
    head, *rows = _wide(
        results, lambda text: re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text), "**%s**", " ± "
    )
    rule = ["---", *["--:"] * (len(head) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))


def _wide(
    results: Sequence[Result], escape: Callable[[str], str], bold: str, plus_minus: str
) -> list[list[str]]:
    """Lay out a row for each problem, and a column for each model with the published one beside."""
    models = by_model(results)
    lines: dict[str, list[Result | Total]] = {m: [*own, total(own)] for m, own in models.items()}
    best = [max(cell.score for cell in row) for row in zip(*lines.values(), strict=True)]
    first = next(iter(models.values()))

    problems = [escape(plain(result.problem)) for result in first]
    columns = [["problem", *problems, f"total of {total(first).problems}", "training (s)"]]
    for model, cells in lines.items():
        scores = [
            (bold if cell.score == top and len(models) > 1 else "%s") % _figure(cell.score, 3)
            + f"{plus_minus}{cell.margin:.3f}"
            for cell, top in zip(cells, best, strict=True)
        ]
        columns.append([escape(plain(model)), *scores, _figure(cells[-1].train_seconds, 1)])
        columns.append(["published", *(_figure(cell.published, 3) for cell in cells), ""])
    columns.append(["best 2016", *(_figure(cell.best_published, 3) for cell in cells), ""])
    return [list(row) for row in zip(*(c for c in columns if any(c[1:])), strict=True)]


def _scores(cell: Result | Total) -> list[str]:
    return [
        *(_figure(cell.score, 4), _figure(cell.margin, 4)),
        *(_figure(cell.published, 3), _figure(cell.best_published, 3)),
        _figure(cell.train_seconds, 1),
    ]


def _figure(value: float | None, decimals: int) -> str:
    return "" if value is None else f"{value:.{decimals}f}"


def _csv_cell(value: object) -> object:
    if isinstance(value, list):
        return " ".join(str(item) for item in value if item is not None)
    # A spreadsheet would run such a text as a formula.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
