"""The step as JSON, over HTTP and over a WebSocket.

These are plain ASGI routes: FastAPI's handling of parameters would cost more than the step.
"""

import asyncio
import logging
from collections import Counter
from contextlib import suppress

from pydantic import ValidationError
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import Receive, Scope, Send

from spice_arena.errors import RefusedError
from spice_arena.messages import Answer
from spice_arena_server.problems.catalogue import step_json
from spice_arena_server.runs.judging import Reply
from spice_arena_server.runs.moves import Move
from spice_arena_server.runs.referee import Referee
from spice_arena_server.runs.views import own_run
from spice_arena_server.service import Service
from spice_arena_server.teams.tokens import token_hash
from spice_arena_server.web.context import bearer_token
from spice_arena_server.web.errors import as_refusal, error_json, error_response, malformed
from spice_arena_server.web.lock_step import EXTENSION, LockStepSocket

MAX_MESSAGE_BYTES = 4096
MAX_SOCKETS_PER_TEAM = 256
# Frames may arrive by the thousand at once, and a malformed one is refused without waiting.
_REST_AFTER_REFUSAL = 0.005

_read_answer = Answer.__pydantic_validator__.validate_json

log = logging.getLogger(__name__)


def routes(service: Service, referee: Referee) -> list[BaseRoute]:
    return [
        Route("/api/v1/runs/{run_id}/rankings", _OverHttp(referee), methods=["POST"], name="step"),
        WebSocketRoute("/api/v1/runs/{run_id}/play", _OverWebSocket(service, referee), name="play"),
    ]


async def send_reply(send: Send, body: bytes, content_type: bytes) -> None:
    """Send a whole HTTP reply with status 200."""
    headers = [(b"content-type", content_type), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})


class _OverHttp:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body, more = b"", True
        while more:
            message = await receive()
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > MAX_MESSAGE_BYTES:
                raise RefusedError("too_large", f"an answer is at most {MAX_MESSAGE_BYTES} bytes")
        reply = await self._referee.reply_to(_move(bearer_token(scope), _run_id(scope), body))
        await send_reply(send, reply.as_json(), b"application/json")


class _OverWebSocket:
    def __init__(self, service: Service, referee: Referee) -> None:
        self._service = service
        self._referee = referee
        self._sockets: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = bearer_token(scope)
        team = token_hash(token)
        await receive()
        self._sockets[team] += 1
        try:
            # The server raises OSError on sending to a peer that has gone.
            with suppress(OSError):
                await self._play(scope, receive, send, token, self._sockets[team])
        finally:
            self._sockets[team] -= 1
            if not self._sockets[team]:
                del self._sockets[team]

    async def _play(
        self, scope: Scope, receive: Receive, send: Send, token: str, sockets: int
    ) -> None:
        try:
            if sockets > MAX_SOCKETS_PER_TEAM:
                raise RefusedError("too_many", f"a team may open {MAX_SOCKETS_PER_TEAM} sockets")
            run_id = _run_id(scope)
            async with self._referee.turns.of(token):
                run = await asyncio.to_thread(own_run, self._service, token, run_id)
        except RefusedError as refusal:
            await error_response(refusal)(scope, receive, send)
            return
        await send({"type": "websocket.accept"})
        socket: LockStepSocket = scope["extensions"][EXTENSION]["socket"]

        def done(outcome: Reply | Exception) -> None:
            if isinstance(outcome, Reply):
                socket.reply(outcome.as_json())
                return
            refusal = as_refusal(outcome)
            if refusal.code == "server_error":
                log.error("a step of run %d failed", run_id, exc_info=outcome)
            socket.reply(error_json(refusal).encode(), _REST_AFTER_REFUSAL)
            if refusal.code in ("bad_token", "suspended"):
                socket.hang_up()

        def on_message(message: bytes) -> None:
            try:
                self._referee.step(_move(token, run_id, message), done)
            except Exception as error:
                done(error)

        socket.on_message = on_message
        socket.reply(step_json(run))
        await receive()
        if socket.on_message is None:
            await send({"type": "websocket.close", "code": 1008})


def _run_id(scope: Scope) -> int:
    try:
        return int(scope["path_params"]["run_id"])
    except ValueError:
        raise RefusedError("invalid", "run_id: a run's id is a whole number") from None


def _move(token: str, run_id: int, message: bytes) -> Move:
    try:
        answer = _read_answer(message)
    except ValidationError as error:
        raise malformed(error.errors()) from error
    return Move(token, run_id, answer.position, answer.ranking)
