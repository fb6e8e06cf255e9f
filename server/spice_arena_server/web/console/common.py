"""What the console's pages share."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.routing import APIRoute

from spice_arena.errors import SpiceError
from spice_arena.messages import STATUS
from spice_arena_server.web.errors import as_refusal
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import page_router, require_host

Text = Annotated[str, Form()]
Tick = Annotated[bool, Form()]

PAGE_ROWS = 100

_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class _HostRoute(APIRoute):
    """Refuses anyone else before reading the body, which FastAPI does ahead of any dependency."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            if request.method == "POST":
                request.state.is_page = True
                competition = await asyncio.to_thread(request.app.state.service.current)
                await require_host(Page(request, competition))
            return await handle(request)

        return guarded


def console_router(**options: Any) -> APIRouter:
    return page_router(for_host=True, prefix="/host", route_class=_HostRoute, **options)


def refused(error: SpiceError) -> dict[str, Any]:
    """Give what ``render`` needs to show a form again, with why it was refused."""
    refusal = as_refusal(error)
    return {"status": STATUS[refusal.code], "error": refusal.message}


def paged(rows: list[Any], number: int) -> dict[str, Any]:
    """Give one page of a long list, as the macro ``pager`` needs it."""
    last = max(-(-len(rows) // PAGE_ROWS), 1)
    number = min(max(number, 1), last)
    shown = rows[(number - 1) * PAGE_ROWS : number * PAGE_ROWS]
    return {"rows": shown, "number": number, "last": last, "count": len(rows)}


def download(content: bytes, name: str) -> Response:
    """``name`` goes into a header, so it is never a user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[name.rpartition(".")[2]])
