"""The debrief, which is for everyone after the reveal."""

from fastapi import Response
from markupsafe import Markup

from spice_arena.messages import Split
from spice_arena_server.problems.catalogue import shown_labels
from spice_arena_server.standings.debrief import Comparison, compare, shake_up
from spice_arena_server.web.pages.charts import Series, line_chart
from spice_arena_server.web.pages.routing import ThePage, page_router
from spice_arena_server.web.pages.symbols import chips

router = page_router()


@router.get("/debrief")
def ranks(page: ThePage) -> Response:
    with page.service.reading() as tx:
        return page.render("console/shake_up.html", placings=shake_up(tx, page.viewer))


@router.get("/debrief/{problem_id}")
def runs(
    page: ThePage,
    problem_id: str,
    split: Split | None = None,
    first: int | None = None,
    second: int | None = None,
) -> Response:
    with page.service.reading() as tx:
        problem = tx.competition.problem(problem_id)
        split = split or ("private" if "private" in problem.test_sets else "public")
        found = compare(tx, page.viewer, problem.id, split, first, second)
        labels = shown_labels(tx, problem)
    return page.render(
        "console/comparison.html",
        problem=problem,
        split=split,
        found=found,
        chart=found and _chart(found),
        chips=lambda symbols: chips(symbols, labels),
    )


def _chart(found: Comparison) -> Markup:
    groups = found.by_length
    everyone = [(g.mean_length, g.all_teams) for g in groups if g.all_teams is not None]
    series = [
        Series(found.first.label, [(g.mean_length, g.first) for g in groups]),
        Series(found.second.label, [(g.mean_length, g.second) for g in groups]),
        Series("Mean of all teams", everyone, dashed=True),
    ]
    return line_chart(series, title="Score by prefix length", x_label="Symbols in the prefix")
