"""A small proxy in front of one local server, which can misbehave as real ones do."""

import re
import select
import socket
import socketserver
import threading
from contextlib import suppress

CUT = object()


def status(code, *headers):
    head = "".join(f"{line}\r\n" for line in (f"HTTP/1.0 {code} X", *headers))
    return f"{head}\r\n<html>from the proxy</html>".encode()


class Proxy(socketserver.ThreadingTCPServer):
    """Works as a forward proxy and as a reverse one. Whatever is asked for, it goes to ``port``.

    ``on_request`` and ``on_reply`` see each piece of traffic. They give None to pass it on, CUT to
    drop the connection, or bytes for the client in its place. ``tls`` is a server's SSL context.
    """

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port, on_request=None, on_reply=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream = port
        self.on_request = on_request or (lambda data: None)
        self.on_reply = on_reply or (lambda data: None)
        self.tls = tls
        self.requests = []
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def count(self, text):
        return sum(text.encode() in request for request in self.requests)

    def stop(self):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, client = self.server, self.request
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), socket.create_connection(("127.0.0.1", proxy.upstream)) as server:
            if proxy.tls:
                client = proxy.tls.wrap_socket(client, server_side=True)
            with client:
                self.relay(proxy, client, server)

    def relay(self, proxy, client, server):
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(2**20)):
                return
            if source is client:
                proxy.requests.append(data)
            verdict = (proxy.on_request if source is client else proxy.on_reply)(data)
            if verdict is not None:
                client.sendall(b"" if verdict is CUT else verdict)
                return
            if source is server:
                client.sendall(data)
            elif data.startswith(b"CONNECT "):
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                server.sendall(re.sub(rb"^(GET|POST) http://[^/]+", rb"\1 ", data))


def nth(number, marker, verdict=CUT):
    """A hook that gives ``verdict`` to the piece of traffic that is the nth to hold ``marker``."""

    def hook(data):
        hook.seen += marker in data
        return verdict if marker in data and hook.seen == number else None

    hook.seen = 0
    return hook
