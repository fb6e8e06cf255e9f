"""The list of problems, and a page for each."""

from fastapi import Response
from markupsafe import Markup

from spice_arena.errors import RefusedError
from spice_arena.messages import Split
from spice_arena_server.problems.catalogue import shown_labels
from spice_arena_server.problems.statistics import Statistics, statistics
from spice_arena_server.standings.of_2016 import id_in_2016
from spice_arena_server.web.pages.charts import bar_chart
from spice_arena_server.web.pages.leaderboards import live_panel
from spice_arena_server.web.pages.routing import ThePage, page_router
from spice_arena_server.web.pages.symbols import Labels, label_of

MOST_BARS = 30

router = page_router(prefix="/problems")


@router.get("")
def problem_list(page: ThePage) -> Response:
    return page.render("problems.html", problems=page.competition.released)


@router.get("/{problem_id}")
def problem_page(page: ThePage, problem_id: str, split: Split | None = None) -> Response:
    with page.service.reading() as tx:
        problem = tx.competition.problem(problem_id, for_host=page.viewer.host)
        facts = statistics(tx, problem) if problem.train else None
        charts = _histograms(facts, shown_labels(tx, problem)) if facts else []
        number = id_in_2016(tx, problem)
    try:
        panel, refusal = live_panel(page, "board", split, problem.id), ""
    except RefusedError as error:
        panel = Markup()
        refusal = error.message if problem.released else "only the host sees this problem so far"
    return page.render(
        "problem.html",
        problem=problem,
        number=number,
        facts=facts,
        charts=charts,
        panel=panel,
        refusal=refusal,
    )


def _histograms(facts: Statistics, labels: Labels) -> list[Markup]:
    shares = [
        (label_of(symbol, labels), round(100 * count / facts.symbols, 2))
        for symbol, count in facts.commonest[:MOST_BARS]
    ]
    which = f"The {MOST_BARS} commonest symbols" if facts.distinct > MOST_BARS else "Symbols"
    return [
        bar_chart(facts.lengths, title="Training sequences by length", x_label="length"),
        bar_chart(shares, title=f"{which} in training", x_label="symbol", unit="%"),
    ]
