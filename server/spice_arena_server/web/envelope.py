"""What goes round every request: the path prefix, protective headers and the shape of a 413."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spice_arena_server.web.errors import error_response

_PLAIN_TEXT = (b"content-type", b"text/plain; charset=utf-8")
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
# /submit.php is a GET that plays, so above all no cache may answer it.
_NO_STORE = (b"cache-control", b"no-store")


class Envelope:
    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app = app
        self._root_path = root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._root_path and scope["type"] != "lifespan":
            scope["root_path"] = self._root_path
            # Some proxies pass the prefix on, and some cut it off.
            if not f"{scope['path']}/".startswith(f"{self._root_path}/"):
                scope["path"] = self._root_path + scope["path"]
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        replaced = False

        async def send_in_envelope(message: Message) -> None:
            nonlocal replaced
            if message["type"] == "http.response.start":
                headers = [*message.get("headers", ()), _NO_SNIFFING]
                # Starlette's limit on bodies answers in plain text, past the error handlers.
                if message["status"] == 413 and _PLAIN_TEXT in headers:
                    replaced = True
                    await error_response(HTTPException(413))(scope, receive, send)
                if b"cache-control" not in dict(headers):
                    headers.append(_NO_STORE)
                message["headers"] = headers
            if not replaced:
                await send(message)

        await self._app(scope, receive, send_in_envelope)
