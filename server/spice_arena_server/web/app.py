"""Putting the application together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from spice_arena.errors import SpiceError
from spice_arena_server.runs.referee import Referee
from spice_arena_server.service import Service
from spice_arena_server.web import api, console, downloads, health, steps, submit_php
from spice_arena_server.web.errors import error_response
from spice_arena_server.web.openapi import REFUSALS, describe_api
from spice_arena_server.web.pages import site
from spice_arena_server.web.pages.live import Hub
from spice_arena_server.web.pages.refusals import refusal_page, wants_a_page

MAX_BODY_BYTES = 64 * 1024

_PAGES = (*site.ROUTERS, console.router)


def create_app(service: Service) -> FastAPI:
    referee = Referee(service)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        service.current()
        yield
        referee.close()
        # Closing folds SQLite's log into the file. After SIGTERM, no later code would run.
        service.database.close()

    app = FastAPI(
        title="SPiCe Arena",
        version=version("spice-arena"),
        lifespan=lifespan,
        # The steps come first, since routes are tried in order.
        routes=[*steps.routes(service, referee), submit_php.route(referee)],
        responses=REFUSALS,
        max_body_size=MAX_BODY_BYTES,
        # FastAPI's own pages load from a CDN, and its telemetry would record URLs with tokens.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    app.state.referee = referee
    app.state.health = health.Health(service)
    # Set when the process is told to stop. Endless responses watch it, so that it can.
    app.state.stopping = asyncio.Event()
    app.state.hub = Hub(service, app.state.stopping)
    app.openapi = cache(partial(describe_api, app))  # type: ignore[method-assign]
    for kind in (SpiceError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refuse)
    for router in (api.router, downloads.router, health.router, *_PAGES):
        app.include_router(router)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    return refusal_page(request, error) if wants_a_page(request) else error_response(error)
