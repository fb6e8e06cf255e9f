import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.sync.server import serve

from spice_arena.network import stream
from spice_arena.network.address import Address
from spice_arena.network.websocket import WebSocket


def echo(connection):
    connection.send("hello")
    for message in connection:
        if message == "bye":
            return
        if message.startswith("ping"):
            assert connection.ping().wait(30)
        connection.send(list(message) if message.startswith("split") else message)


@pytest.fixture(scope="module")
def connect():
    """Connects to an echo server that is all the library's, to check our framing against."""
    with serve(echo, "127.0.0.1", 0, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = Address.parse(f"127.0.0.1:{server.socket.getsockname()[1]}")
        yield lambda: closing(WebSocket(address, "token", "/"))


@given(
    messages=st.lists(
        st.sampled_from([b"ping", b"split up", *(b"x" * n for n in (1, 3, 125, 126, 127, 300))]),
        max_size=8,
    ),
    chunk=st.sampled_from([1, 5, 127, 130, 65536]),
)
def test_messages_survive_pings_fragments_and_any_cut_of_the_stream(connect, messages, chunk):
    with connect() as socket, pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "_CHUNK_BYTES", chunk)
        for message in messages:
            socket.send(message)
            assert socket.receive() == message


def test_a_message_larger_than_the_sockets_buffers_arrives_whole(connect):
    with connect() as socket:
        socket.send(message := b"0123456789" * 2**20)
        assert socket.receive() == message


def test_a_closed_socket_is_an_os_error(connect):
    with connect() as socket:
        socket.send(b"bye")
        with pytest.raises(OSError, match="closed"):
            socket.receive()
