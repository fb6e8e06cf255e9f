"""The exchange of one run: a ranking out, the next prefix back, whatever the network does."""

from contextlib import suppress
from time import monotonic
from typing import Literal, Protocol, get_args

from pydantic import ValidationError

from spice_arena.errors import RefusedError, SpiceError
from spice_arena.messages import Step
from spice_arena.network.api import ROOT, Api
from spice_arena.network.http import HttpConnection, refusal
from spice_arena.network.patience import Patience
from spice_arena.network.websocket import WebSocket

Transport = Literal["auto", "websocket", "http"]

# A proxy may let the handshake through and then cut the socket at the first frame.
MAX_FRUITLESS_SOCKETS = 3
# Routers forget an idle connection without a word, and finding that out takes a whole timeout.
STALE_SECONDS = 45.0

_parse_step = Step.__pydantic_validator__.validate_json


class Wire(Protocol):
    def send(self, message: bytes) -> None: ...
    def receive(self) -> bytes: ...
    def close(self) -> None: ...


class HttpWire:
    """Rankings as POST requests."""

    def __init__(self, api: Api, run_id: int) -> None:
        self._connection = HttpConnection(api.address, api.token)
        self._path = f"{ROOT}/runs/{run_id}/rankings"

    def send(self, message: bytes) -> None:
        self._connection.send(self._path, message)

    def receive(self) -> bytes:
        return self._connection.receive()

    def close(self) -> None:
        self._connection.close()


class Channel:
    """``send`` never waits for the reply, so one thread can keep many runs in flight.

    After any failure the same ranking is sent again, which the server answers as it did or would
    have done the first time. So the model is never asked twice about one position.
    """

    def __init__(self, api: Api, run_id: int, transport: Transport = "auto") -> None:
        self._api = api
        self._run_id = run_id
        self._transport = transport
        self._wire: Wire | None = None
        self._answer = b""
        self._fruitless = 0
        self._stale_at = 0.0

    def open(self) -> None:
        """Connect ahead of the next ranking, if that works at once."""
        self.close()
        self._stale_at = monotonic() + STALE_SECONDS
        with suppress(OSError):
            self._wire = self._connect()

    def send(self, position: int, ranking: list[int]) -> None:
        # A list of integers prints as JSON, in a fraction of the time that a serialiser takes.
        self._answer = b'{"position":%d,"ranking":%a}' % (position, ranking)
        if monotonic() > self._stale_at:
            self.open()
        if self._wire:
            try:
                self._wire.send(self._answer)
            except OSError:
                self.close()

    def receive(self) -> Step:
        if monotonic() > self._stale_at:
            self.close()
        patience = None
        while True:
            try:
                if self._wire is None:
                    self._wire = self._connect()
                    self._wire.send(self._answer)
                step = _step(self._wire.receive())
                self._fruitless = 0
                self._stale_at = monotonic() + STALE_SECONDS
                return step
            except (OSError, RefusedError) as error:
                if isinstance(error, OSError) and isinstance(self._wire, WebSocket):
                    self._fruitless += 1
                self.close()
                patience = patience or Patience(self._api.address, self._api.patience)
                patience.endure(error)

    def close(self) -> None:
        wire, self._wire = self._wire, None
        if wire:
            wire.close()

    def _connect(self) -> Wire:
        """Prefer WebSocket. Where its handshake is refused, HTTP works or shows the true cause."""
        api = self._api
        if self._transport == "http" or (
            self._transport == "auto" and self._fruitless >= MAX_FRUITLESS_SOCKETS
        ):
            return HttpWire(api, self._run_id)
        try:
            return self._socket()
        except OSError:
            if self._transport == "auto":
                return HttpWire(api, self._run_id)
        # This raises the true cause, or waits until the server is back.
        if api.run(self._run_id).state != "open":
            return HttpWire(api, self._run_id)
        try:
            return self._socket()
        except OSError as error:
            raise SpiceError(
                f"{api.address} answers over HTTP but not over WebSocket, which a proxy may be "
                "blocking; use the transport auto or http"
            ) from error

    def _socket(self) -> WebSocket:
        return WebSocket(self._api.address, self._api.token, f"{ROOT}/runs/{self._run_id}/play")


def check_transport(transport: str) -> None:
    """Refuse a word that is not a transport."""
    if transport not in get_args(Transport):
        raise SpiceError(f"there is no transport {transport!r}; use auto, websocket or http")


def _step(message: bytes) -> Step:
    try:
        step: Step = _parse_step(message)
    except ValidationError:
        raise refusal(message) or ConnectionError("the reply is not a step") from None
    return step
