"""What a handler is given: the service, and the token of whoever is asking."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.types import Scope

from spice_arena_server.runs.referee import Referee
from spice_arena_server.service import Service

_BEARER = HTTPBearer(auto_error=False, description="A team's token.")
TOKEN_COOKIE = "spice_token"


def bearer_token(scope: Scope) -> str:
    """Read the token from the Authorization header, as cheaply as a step needs."""
    for name, value in scope["headers"]:
        if name == b"authorization":
            scheme, _, token = value.decode("latin-1").partition(" ")
            return str(token) if scheme.lower() == "bearer" else ""
    return ""


def referee_of(request: Request) -> Referee:
    referee: Referee = request.app.state.referee
    return referee


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _token(
    request: Request, _: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> AsyncIterator[str]:
    token = bearer_token(request.scope)
    async with referee_of(request).turns.of(token):
        yield token


async def _download_token(
    request: Request,
    _: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
    user: Annotated[str, Query(description="The token, for tools that send no header.")] = "",
) -> AsyncIterator[str]:
    token = bearer_token(request.scope) or user or request.cookies.get(TOKEN_COOKIE, "")
    async with referee_of(request).turns.of(token):
        yield token


TheService = Annotated[Service, Depends(_service)]
# Each of these holds one of the caller's turns while the handler runs. With no token it is "".
Token = Annotated[str, Depends(_token, scope="function")]
DownloadToken = Annotated[str, Depends(_download_token, scope="function")]
