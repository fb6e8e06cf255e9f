"""The list of problems, and a page for each."""

from fastapi import Response
from markupsafe import Markup

from spice_arena.errors import RefusedError
from spice_arena.messages import Split
from spice_arena_server.problems.catalogue import shown_labels
from spice_arena_server.problems.statistics import statistics
from spice_arena_server.standings.of_2016 import description_of, id_in_2016
from spice_arena_server.web.pages.charts import bar_chart
from spice_arena_server.web.pages.leaderboards import live_panel
from spice_arena_server.web.pages.routing import ThePage, page_router
from spice_arena_server.web.pages.symbols import chips

LABELS_SHOWN = 200

router = page_router(prefix="/problems")


@router.get("")
def problem_list(page: ThePage) -> Response:
    with page.service.reading() as tx:
        problems = [(problem, description_of(tx, problem)) for problem in tx.competition.released]
    return page.render("problems.html", problems=problems)


@router.get("/{problem_id}")
def problem_page(page: ThePage, problem_id: str, split: Split | None = None) -> Response:
    with page.service.reading() as tx:
        problem = tx.competition.problem(problem_id, for_host=page.viewer.host)
        facts = statistics(tx, problem) if problem.train else None
        labels = shown_labels(tx, problem)
        number, description = id_in_2016(tx, problem), description_of(tx, problem)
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
        description=description,
        bar_chart=bar_chart,
        labelled=min(len(labels or ()), LABELS_SHOWN),
        chips=lambda symbols: chips(symbols, labels),
        panel=panel,
        refusal=refusal,
    )
