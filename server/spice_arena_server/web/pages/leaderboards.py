"""The leaderboard, the projector view, and the events that keep them up to date."""

import asyncio

from fastapi import Response
from fastapi.responses import StreamingResponse
from markupsafe import Markup

from spice_arena.messages import Split
from spice_arena_server.web.pages.live import Hub, Watcher
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.panels import Topic, View, panel
from spice_arena_server.web.pages.qr import qr_code
from spice_arena_server.web.pages.routing import ThePage, page_router
from spice_arena_server.web.pages.templating import fill

router = page_router()


@router.get("/")
def leaderboard(page: ThePage, split: Split | None = None) -> Response:
    return page.render("leaderboard.html", panel=live_panel(page, "board", split))


@router.get("/projector")
def projector(page: ThePage, split: Split | None = None) -> Response:
    shown = live_panel(page, "projector", split)
    return page.render("projector.html", panel=shown, qr=qr_code(f"{page.address.url}/"))


@router.get("/events")
async def events(
    page: ThePage, view: View = "board", split: Split | None = None, problem: str | None = None
) -> Response:
    hub: Hub = page.request.app.state.hub
    hub.check_room()
    topic = _topic(page, view, split, problem)
    html = await asyncio.to_thread(_panel, page, topic)
    watcher = Watcher(topic, page.token, page.viewer, html, page.competition.revision)
    headers = {"X-Accel-Buffering": "no"}
    if page.request.method == "HEAD":
        return Response(headers=headers, media_type="text/event-stream")
    return StreamingResponse(hub.stream(watcher), headers=headers, media_type="text/event-stream")


def live_panel(page: Page, view: View, split: Split | None, problem: str | None = None) -> Markup:
    """Give a panel inside the element that keeps it up to date, with the team's own line marked."""
    topic = _topic(page, view, split, problem)
    html = str(_panel(page, topic))
    own = f'id="team-{page.viewer.team.id}"' if page.viewer.team else ""
    if own:
        html = html.replace(own, f'{own} aria-current="true"')
    return fill("live.html", html=Markup(html), events_url=topic.events_url, own=own)


def _topic(page: Page, view: View, split: Split | None, problem: str | None) -> Topic:
    if view == "projector":
        return Topic(page.url, view, split, None, for_host=False)
    return Topic(page.url, view, split, problem, page.viewer.host)


def _panel(page: Page, topic: Topic) -> Markup:
    with page.service.reading() as tx:
        return panel(tx, page.viewer, topic)
