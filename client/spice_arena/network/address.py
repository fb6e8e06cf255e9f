"""Where a server is, and how to get a socket to it."""

import base64
import http.client
import os
import socket
import ssl
import urllib.request
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self
from urllib.parse import SplitResult, quote, unquote, urlsplit

from spice_arena.errors import SpiceError, UnreachableError

CONNECT_SECONDS = 10.0
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Proxy:
    """An HTTP proxy, and the header that logs in to it, if it needs one."""

    host: str
    port: int
    headers: dict[str, str]


@dataclass(frozen=True)
class Address:
    """A server's base address, in one spelling. ``path`` is empty or like ``/spice``."""

    scheme: str
    host: str
    port: int
    path: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read an address as people type it: the scheme and a final slash are optional."""
        try:
            url = _split(text.strip())
            host = (url.hostname or "").encode("idna").decode()
            port = url.port or _PORTS[url.scheme]
        except (KeyError, ValueError):
            host = ""
        if not host or " " in host or not host.isprintable() or url.username is not None:
            raise SpiceError(f"{text!r} is not a server address; it looks like http://host:8000")
        return cls(url.scheme, host, port, quote(url.path.rstrip("/"), safe="/%"))

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}{self.path}"

    @cached_property
    def proxy(self) -> Proxy | None:
        """The proxy that the environment or the system sets for this server."""
        proxies = urllib.request.getproxies()
        setting = proxies.get(self.scheme) or proxies.get("all")
        if not setting or urllib.request.proxy_bypass(f"{self.host}:{self.port}"):
            return None
        try:
            url = _split(setting)
            port = url.port or 80
        except ValueError:
            port = 0
        if not port or url.scheme != "http" or not url.hostname:
            raise UnreachableError(
                f"the proxy setting cannot be used: set {self.scheme.upper()}_PROXY to an address "
                f"like http://proxy:3128, or go without by adding {self.host} to NO_PROXY"
            )
        headers = {}
        if url.username is not None:
            secret = f"{unquote(url.username)}:{unquote(url.password or '')}".encode()
            headers["Proxy-Authorization"] = f"Basic {base64.b64encode(secret).decode()}"
        return Proxy(url.hostname, port, headers)

    def connect(self, tunnel: bool) -> socket.socket:
        """Open a socket: to the server, or without ``tunnel`` to the proxy if there is one."""
        first = self.proxy or self
        connection = http.client.HTTPConnection(first.host, first.port, CONNECT_SECONDS)
        if self.proxy and tunnel:
            connection.set_tunnel(self.host, self.port, self.proxy.headers)
        try:
            connection.connect()
            opened: socket.socket = connection.sock
            if self.scheme == "https":
                opened = _tls().wrap_socket(opened, server_hostname=self.host)
        except BaseException as error:
            connection.close()
            if isinstance(error, http.client.HTTPException):
                raise ConnectionError("the proxy's reply is not HTTP") from error
            raise
        return opened

    def explain(self, error: Exception) -> str:
        """Say why the server was not reached, and what to check."""
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if isinstance(error, ssl.SSLCertVerificationError):
            check = "the address, or name the certificate of the server's issuer in SSL_CERT_FILE"
        elif isinstance(error, ssl.SSLError):
            check = "whether the address should start with http:// instead"
        elif self.proxy:
            check = (
                f"the address and the proxy {self.proxy.host}:{self.proxy.port}; "
                f"to go without the proxy, add {self.host} to NO_PROXY"
            )
        elif isinstance(error, socket.gaierror):
            check = "the spelling of the address, and that you are online"
        else:
            check = (
                "the address and port, that the server is running, and that you are on its "
                "network (Wi-Fi, VPN, firewall)"
            )
        return f"cannot reach {self} ({cause}). Check {check}"


def _split(text: str) -> SplitResult:
    return urlsplit(text if "://" in text else f"http://{text}")


def _tls() -> ssl.SSLContext:
    return _tls_trusting(os.environ.get("SSL_CERT_FILE"))


@cache
def _tls_trusting(certificates: str | None) -> ssl.SSLContext:
    if certificates:
        return ssl.create_default_context(cafile=certificates)
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
