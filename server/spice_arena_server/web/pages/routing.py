"""What a page's handler is given. No form gets past here without proof of where it came from."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse

from spice_arena.errors import RefusedError
from spice_arena_server.web.context import bearer_token, referee_of
from spice_arena_server.web.pages.page import CSRF_FIELD, Page, token_of


async def _page(request: Request) -> AsyncIterator[Page]:
    request.state.is_page = True
    # Browsers add a cookie to a forged request, but never a bearer token.
    is_form = request.method not in ("GET", "HEAD") and not bearer_token(request.scope)
    proof = (await request.form()).get(CSRF_FIELD) if is_form else None
    async with referee_of(request).turns.of(token_of(request)):
        page = Page(request, await asyncio.to_thread(request.app.state.service.current))
        if is_form:
            _check_form(page, proof)
        yield page


def _check_form(page: Page, proof: object) -> None:
    from_here = page.request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    if not (from_here and hmac.compare_digest(str(proof).encode(), page.csrf_token.encode())):
        raise RefusedError(
            "forbidden",
            "this form is out of date or came from another site, so nothing was done; go back, "
            "reload the page and send it again (cookies must be on)",
        )


# Holds one of the caller's turns while the handler runs.
ThePage = Annotated[Page, Depends(_page, scope="function")]


async def require_host(page: ThePage) -> Page:
    if not page.viewer.host:
        code = "forbidden" if page.viewer.team else "bad_token"
        raise RefusedError(code, "this page is for the host; sign in with the host's token")
    return page


HostPage = Annotated[Page, Depends(require_host, scope="function")]


def page_router(*, for_host: bool = False, **options: Any) -> APIRouter:
    """Make a router whose every route is guarded, whatever its handler asks for."""
    return APIRouter(
        dependencies=[Depends(require_host if for_host else _page, scope="function")],
        default_response_class=HTMLResponse,
        include_in_schema=False,
        **options,
    )
