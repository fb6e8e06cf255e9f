"""HTTP/1.1 with keep-alive. A general client spends longer on a step than the server does."""

import gzip
import zlib
from collections.abc import Callable

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser
from pydantic import ValidationError

from spice_arena.errors import RefusedError, UnreachableError
from spice_arena.messages import ErrorReply
from spice_arena.network.address import Address
from spice_arena.network.stream import Stream

USER_AGENT = "spice-arena"
# What a proxy says while the server behind it restarts, or when it wants fewer requests.
_PASSING = {408, 429, 502, 503, 504}


class Reply:
    """A response, filled in by the parser."""

    def __init__(self) -> None:
        self.status = 0
        self.headers: dict[bytes, bytes] = {}
        self.chunks: list[bytes] = []
        self.headed = self.complete = False

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        self.headed = True

    def on_body(self, chunk: bytes) -> None:
        self.chunks.append(chunk)

    def on_message_complete(self) -> None:
        self.complete = True

    @property
    def ends_with_connection(self) -> bool:
        return self.headed and not self.headers.keys() & {b"content-length", b"transfer-encoding"}

    def body(self) -> bytes:
        body = b"".join(self.chunks)
        return gzip.decompress(body) if self.headers.get(b"content-encoding") == b"gzip" else body


class HttpConnection:
    """One request at a time. A failure that may pass is an OSError; a refusal, a RefusedError."""

    def __init__(self, address: Address, token: str | None) -> None:
        self._address = address
        self._stream: Stream | None = None
        headers = {"Host": address.authority, "User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self._base = address.path
        if address.proxy and address.scheme == "http":
            self._base = str(address)
            headers |= address.proxy.headers
        self._headers = "".join(f"{name}: {value}\r\n" for name, value in headers.items())

    def send(self, path: str, body: bytes | None = None) -> None:
        """Send a GET, or a POST if there is a body."""
        if self._stream is None:
            self._stream = Stream(self._address.connect(tunnel=self._address.scheme == "https"))
        if body is None:
            request = f"GET {self._base}{path} HTTP/1.1\r\n{self._headers}\r\n".encode()
        else:
            request = (
                f"POST {self._base}{path} HTTP/1.1\r\n{self._headers}"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
            ).encode() + body
        self._stream.write(request)

    def receive(self, advance: Callable[[int], None] | None = None) -> bytes:
        """Wait for the body of the reply. ``advance`` is told of the bytes as they come."""
        try:
            reply = self._read(advance)
            body = reply.body()
        except (HttpParserError, HttpParserUpgrade, EOFError, zlib.error) as error:
            raise ConnectionError("the reply is not valid HTTP") from error
        if not 200 <= reply.status < 300:
            raise self._failure(reply, body)
        return body

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None

    def _read(self, advance: Callable[[int], None] | None) -> Reply:
        reply = Reply()
        parser = HttpResponseParser(reply)
        while not reply.complete:
            data = self._stream.read() if self._stream else b""
            if not data:
                self.close()
                if reply.ends_with_connection:
                    break
                raise ConnectionError("the connection was closed")
            parser.feed_data(data)
            if advance:
                advance(len(data))
        reply.status = parser.get_status_code()
        default = b"close" if parser.get_http_version() == "1.0" else b""
        if reply.headers.get(b"connection", default).lower() == b"close":
            self.close()
        return reply

    def _failure(self, reply: Reply, body: bytes) -> Exception:
        if refused := refusal(body):
            return refused
        if reply.status in _PASSING:
            return ConnectionError(f"a proxy answered with HTTP status {reply.status}")
        if location := reply.headers.get(b"location"):
            # Following it could hand the token to another server.
            target = location.decode("ascii", "replace").partition("/api/v1/")[0]
            return UnreachableError(
                f"{self._address} redirects to {target}. If that is the server, use that address; "
                "if it is a sign-in page of the network, open it in a browser first"
            )
        if self._address.proxy and reply.status in (403, 407):
            cause = ConnectionError(f"the proxy refused with HTTP status {reply.status}")
            return UnreachableError(self._address.explain(cause))
        return not_an_arena(self._address, f"HTTP status {reply.status}")


def refusal(body: bytes) -> RefusedError | None:
    """Read the server's one shape of error, if that is what ``body`` holds."""
    try:
        detail = ErrorReply.model_validate_json(body).error
    except ValidationError:
        return None
    return RefusedError(detail.code, detail.message)


def not_an_arena(address: Address, answer: str) -> UnreachableError:
    """Make the error for a reply that no SPiCe Arena server would give."""
    return UnreachableError(
        f"{address} answered with {answer}, not as a SPiCe Arena server does. Check the address, "
        "its path included, and that the client is as new as the server"
    )
