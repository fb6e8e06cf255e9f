"""A WebSocket whose messages are answered by callback, one at a time.

Through ASGI each message would cross a queue, wake a task, and stop and restart the socket's
reading, which costs more than judging it. The handshake and the close still go through ASGI.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import State

# The key of ``scope["extensions"]`` under which a route finds its socket.
EXTENSION = "spice.lock_step"


class LockStepSocket(WebSocketsSansIOProtocol):
    """Set ``on_message`` after accepting. It gets no further message until ``reply`` is called."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.on_message: Callable[[bytes], None] | None = None
        self._answering = False
        self._backlog: deque[bytes] = deque()

    def reply(self, text: bytes, rest: float = 0) -> None:
        """Answer the current message, and take the next one after ``rest`` seconds."""
        if self.conn.state is not State.OPEN or self.transport.is_closing():
            return
        self.conn.send_text(text)
        self.transport.write(b"".join(self.conn.data_to_send()))
        if rest or self._backlog:
            self.loop.call_later(rest, self._take_next)
        else:
            self._answering = False

    def hang_up(self) -> None:
        """Have the route's wait for the end of the socket return, so that it can close it."""
        self.on_message = None
        self.queue.put_nowait({"type": "websocket.disconnect", "code": 1008})

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if not self.close_sent:
            self.scope["extensions"][EXTENSION] = {"socket": self}

    def send_receive_event_to_app(self) -> None:
        message = b"".join(self.frames)
        self.frames = []
        if self.on_message is None:
            return
        if self._answering or not self.writable.is_set():
            # A peer that sends ahead, or reads no replies, fills its own buffers and not ours.
            self._backlog.append(message)
            self.read_paused = True
            self.transport.pause_reading()
        else:
            self._answering = True
            self.on_message(message)

    def resume_writing(self) -> None:
        super().resume_writing()
        if not self._answering:
            self._take_next()

    def _take_next(self) -> None:
        self._answering = False
        if self.on_message is None or self.transport.is_closing() or not self.writable.is_set():
            return
        if self._backlog:
            self._answering = True
            self.on_message(self._backlog.popleft())
        if self.read_paused and not self._backlog:
            self.read_paused = False
            self.transport.resume_reading()
