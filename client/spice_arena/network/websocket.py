"""A WebSocket with no thread behind it, so a model may think for as long as it likes.

Nearly every message is one short text frame that arrives whole. That case is handled here, which
saves a twentieth of a step on loopback; the rest of the protocol is left to ``websockets``.
"""

import os
from collections import deque
from contextlib import closing, suppress

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.uri import WebSocketURI

from spice_arena.network.address import Address
from spice_arena.network.http import USER_AGENT
from spice_arena.network.stream import REPLY_SECONDS, Stream

# Short, because some proxies block WebSocket by never answering.
HANDSHAKE_SECONDS = 5.0
MAX_MESSAGE_BYTES = 2**26
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)
# From RFC 6455, section 5.2.
_WHOLE_TEXT, _MASKED, _LENGTH_FOLLOWS = 0x81, 0x80, 126


class WebSocket:
    """Connects, and waits for the server's first message. Every failure is an OSError."""

    def __init__(self, address: Address, token: str | None, path: str) -> None:
        secure = address.scheme == "https"
        uri = WebSocketURI(secure, address.host, address.port, address.path + path, "")
        self._protocol = ClientProtocol(uri, max_size=MAX_MESSAGE_BYTES)
        self._messages: deque[bytes] = deque()
        self._fragments = b""
        self._between_messages = False
        request = self._protocol.connect()
        request.headers["User-Agent"] = USER_AGENT
        request.headers["Authorization"] = f"Bearer {token}"
        self._protocol.send_request(request)
        self._stream = Stream(address.connect(tunnel=True), HANDSHAKE_SECONDS)
        try:
            self._flush()
            self.receive()
        except BaseException:
            self._stream.close()
            raise
        self._stream.seconds = REPLY_SECONDS

    def send(self, message: bytes) -> None:
        self._check_open()
        if (size := len(message)) < _LENGTH_FOLLOWS:
            key = os.urandom(4)
            masked = int.from_bytes(message) ^ int.from_bytes((key * 32)[:size])
            self._stream.write(bytes((_WHOLE_TEXT, _MASKED | size)) + key + masked.to_bytes(size))
        else:
            self._protocol.send_text(message)
            self._flush()

    def receive(self) -> bytes:
        while not self._messages:
            if not (data := self._stream.read()):
                raise ConnectionError("the connection was closed")
            if self._between_messages and data[0] == _WHOLE_TEXT and len(data) > 4:
                if data[1] == len(data) - 2 < _LENGTH_FOLLOWS:
                    return data[2:]
                if data[1] == _LENGTH_FOLLOWS and int.from_bytes(data[2:4]) == len(data) - 4:
                    return data[4:]
            self._parse(data)
        return self._messages.popleft()

    def close(self) -> None:
        with suppress(OSError), closing(self._stream):
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(1000)
            self._stream.seconds = 0
            self._flush()

    def _parse(self, data: bytes) -> None:
        self._protocol.receive_data(data)
        frames = [event for event in self._protocol.events_received() if isinstance(event, Frame)]
        for frame in frames:
            if frame.opcode in _DATA:
                self._fragments += frame.data
                if frame.fin:
                    self._messages.append(self._fragments)
                    self._fragments = b""
            elif frame.opcode is Opcode.PING:
                self._flush()
        ends_on_a_frame = bool(frames) and data.endswith(frames[-1].serialize(mask=False))
        self._between_messages = ends_on_a_frame and not self._fragments
        if not self._messages:
            self._check_open()

    def _check_open(self) -> None:
        if self._protocol.state > State.OPEN or self._protocol.handshake_exc:
            raise ConnectionError("the connection was closed")

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._stream.write(data)
