"""A socket with time limits, at one system call per message in the common case."""

import socket
import ssl

from spice_arena.lingering import Lingering

REPLY_SECONDS = 60.0
_CHUNK_BYTES = 65536
_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class Stream:
    """Tries each call without waiting, and only then waits, for up to ``seconds``."""

    def __init__(self, opened: socket.socket, seconds: float = REPLY_SECONDS) -> None:
        self.seconds = seconds
        self._socket = opened
        self._socket.setblocking(False)
        self._lingering = Lingering()

    def write(self, data: bytes) -> None:
        try:
            sent = self._socket.send(data)
        except _NOT_YET:
            sent = 0
        if sent < len(data):
            self._socket.settimeout(self.seconds)
            self._socket.sendall(data[sent:])
            self._socket.setblocking(False)

    def read(self) -> bytes:
        """Give the next bytes to arrive, or none if the other side has closed."""
        lingering = self._lingering
        lingering.begin()
        while lingering.goes_on():
            try:
                return self._socket.recv(_CHUNK_BYTES)
            except _NOT_YET:
                pass
        self._socket.settimeout(self.seconds)
        data = self._socket.recv(_CHUNK_BYTES)
        lingering.end()
        self._socket.setblocking(False)
        return data

    def close(self) -> None:
        self._socket.close()
