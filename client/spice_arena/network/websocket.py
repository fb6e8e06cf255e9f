"""A WebSocket over a blocking socket. Nothing runs between calls, so a model may think for long."""

from collections import deque
from contextlib import suppress

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.uri import WebSocketURI

from spice_arena.network.address import Address
from spice_arena.network.http import REPLY_SECONDS, USER_AGENT

# Short, because some proxies block WebSocket by never answering.
HANDSHAKE_SECONDS = 5.0
MAX_MESSAGE_BYTES = 2**26
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)


class WebSocket:
    """Connects, and reads the server's first message as ``greeting``. Failures are OSErrors."""

    def __init__(self, address: Address, token: str | None, path: str) -> None:
        secure = address.scheme == "https"
        uri = WebSocketURI(secure, address.host, address.port, address.path + path, "")
        self._protocol = ClientProtocol(uri, max_size=MAX_MESSAGE_BYTES)
        self._messages: deque[bytes] = deque()
        self._fragments = b""
        request = self._protocol.connect()
        request.headers["User-Agent"] = USER_AGENT
        request.headers["Authorization"] = f"Bearer {token}"
        self._protocol.send_request(request)
        self._socket = address.connect(tunnel=True)
        try:
            self._socket.settimeout(HANDSHAKE_SECONDS)
            self._flush()
            self.greeting = self.receive()
            self._socket.settimeout(REPLY_SECONDS)
        except BaseException:
            self._socket.close()
            raise

    def send(self, message: bytes) -> None:
        if self._protocol.state is not State.OPEN:
            raise ConnectionError("the connection was closed")
        self._protocol.send_text(message)
        self._flush()

    def receive(self) -> bytes:
        protocol = self._protocol
        while not self._messages:
            ended = protocol.handshake_exc or protocol.state > State.OPEN
            if ended or not (data := self._socket.recv(65536)):
                raise ConnectionError("the connection was closed")
            protocol.receive_data(data)
            for event in protocol.events_received():
                if not isinstance(event, Frame):
                    continue
                if event.opcode in _DATA:
                    self._fragments += event.data
                    if event.fin:
                        self._messages.append(self._fragments)
                        self._fragments = b""
                elif event.opcode is Opcode.PING:
                    self._flush()
        return self._messages.popleft()

    def close(self) -> None:
        with suppress(OSError), self._socket:
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(1000)
            self._socket.settimeout(0)
            self._flush()

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._socket.sendall(data)
