"""A light load generator: many players on one event loop, the same kind for both servers."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import uvloop

RANKING = [3, 0, 1, 2, -1]


@dataclass
class Tally:
    """How long each step took, from sending a ranking to having the reply."""

    steps: list[float] = field(default_factory=list)
    errors: int = 0
    seconds: float = 0

    @property
    def rate(self) -> float:
        if self.errors:
            raise RuntimeError(f"{self.errors} steps were refused")
        return len(self.steps) / self.seconds


class _Connection(asyncio.Protocol):
    """Sends a request, and waits until ``complete`` holds for what has come back."""

    def __init__(self) -> None:
        self._data = b""
        self._reply: asyncio.Future[bytes] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport

    def ask(self, request: bytes, complete: Callable[[bytes], bool]) -> asyncio.Future[bytes]:
        self._data, self._complete = b"", complete
        self._reply = asyncio.get_running_loop().create_future()
        self.transport.write(request)
        return self._reply

    def data_received(self, data: bytes) -> None:
        self._data += data
        if self._reply and not self._reply.done() and self._complete(self._data):
            self._reply.set_result(self._data)

    def connection_lost(self, error: Exception | None) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_exception(ConnectionError(self._data))


async def _connect(port: int) -> _Connection:
    return (await asyncio.get_running_loop().create_connection(_Connection, "127.0.0.1", port))[1]


def _ends_json(data: bytes) -> bool:
    return data.endswith(b"}")


def _ends_line(data: bytes) -> bool:
    return data.endswith(b"\n") and not data.endswith(b"\r\n")


async def player_of_2016(tally: Tally, port: int, query: str, first: str, steps: int) -> None:
    """Play /submit.php on a new connection each step. ``query`` names user, problem and run."""
    start = f"GET /submit.php?{query}&ranking={'%20'.join(map(str, RANKING))}".encode()
    prefix = first.encode()
    for number in range(1, steps + 1):
        started = time.perf_counter()
        connection = await _connect(port)
        request = (
            b"%s&prefix_number=%d&prefix=%s HTTP/1.1\r\nHost: arena\r\nConnection: close\r\n\r\n"
        )
        reply = await connection.ask(
            request % (start, number, prefix.replace(b" ", b"%20")), _ends_line
        )
        connection.transport.close()
        prefix = reply.partition(b"\r\n\r\n")[2].strip()
        tally.errors += not (prefix[:1].isdigit() or prefix.startswith(b"[Success]"))
        tally.steps.append(time.perf_counter() - started)


async def websocket_player(tally: Tally, port: int, token: str, run_id: int, steps: int) -> None:
    """Answer the first ``steps`` prefixes of a run that has been started."""
    connection = await _connect(port)
    handshake = (
        f"GET /api/v1/runs/{run_id}/play HTTP/1.1\r\nHost: arena\r\nUpgrade: websocket\r\n"
        "Connection: Upgrade\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
        f"Sec-WebSocket-Version: 13\r\nAuthorization: Bearer {token}\r\n\r\n"
    )
    await connection.ask(handshake.encode(), _ends_json)
    answer = f'{{"position":%d,"ranking":{RANKING}}}'.encode()
    for position in range(1, steps + 1):
        started = time.perf_counter()
        text = answer % position
        # A final text frame, masked with zeros.
        reply = await connection.ask(b"\x81%c\0\0\0\0%s" % (0x80 + len(text), text), _ends_json)
        tally.errors += b'"position":%d,' % (position + 1) not in reply
        tally.steps.append(time.perf_counter() - started)
    connection.transport.close()


def drive(player: Callable[..., object], arguments: Sequence[tuple[object, ...]]) -> Tally:
    """Run a player for each tuple of arguments, all at once."""
    tally = Tally()

    async def everyone() -> None:
        started = time.perf_counter()
        await asyncio.gather(*(player(tally, *each) for each in arguments))
        tally.seconds = time.perf_counter() - started

    uvloop.run(everyone())
    return tally
