"""A team's own pages."""

from typing import Annotated

from fastapi import Query, Response

from spice_arena_server.problems.catalogue import shown_labels
from spice_arena_server.runs import rules
from spice_arena_server.runs.records import get_run
from spice_arena_server.runs.views import view
from spice_arena_server.standings.boards import board_for
from spice_arena_server.standings.progress import prefix_results, team_progress
from spice_arena_server.web.pages.routing import ThePage, page_router
from spice_arena_server.web.pages.symbols import chips
from spice_arena_server.web.pages.timeline import phase

MOST_RUNS = 100
PREFIXES_A_PAGE = 100

router = page_router(prefix="/team")


@router.get("")
def team_page(page: ThePage) -> Response:
    team = page.team
    with page.service.reading() as tx:
        problems, runs = team_progress(tx, team, MOST_RUNS)
        settings, revealed = tx.competition.settings, tx.competition.revealed_at
        boards = [board_for(tx, page.viewer, "public")]
        boards += [board_for(tx, page.viewer, "private")] if revealed else []
    return page.render(
        "team.html",
        team=team,
        problems=problems,
        runs=runs,
        most_runs=MOST_RUNS,
        places=[(b, line) for b in boards for line in b.ranked if line.tally.team.id == team.id],
        phase=phase(tx.competition, tx.now),
        closes_at=rules.closing_time(settings, team),
        quota_resets_at=rules.quota_day(settings, tx.now)[1],
    )


@router.get("/runs/{run_id}")
def run_page(page: ThePage, run_id: int, first: Annotated[int, Query(ge=1)] = 1) -> Response:
    with page.service.reading() as tx:
        results = prefix_results(tx, page.team, run_id, first, PREFIXES_A_PAGE)
        run = view(tx, get_run(tx, run_id, page.team))
        labels = shown_labels(tx, tx.competition.problem(run.problem))
    return page.render(
        "run.html",
        run=run,
        results=results,
        first=first,
        count=PREFIXES_A_PAGE,
        chips=lambda symbols, hit=None: chips(symbols, labels, hit),
    )
