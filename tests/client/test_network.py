import base64
import json
import socket
import ssl
import threading

import pytest

from spice_arena import Arena, RefusedError, SpiceError, UnreachableError
from spice_arena.network import channel, patience, websocket
from spice_arena.network.address import Address
from spice_arena_server.teams.accounts import rotate_token
from tests.client.proxy import CUT, nth, status
from tests.client.sample_models import Watched, following
from tests.support.problems import expected_score, served
from tests.support.servers import ServerThread

UPGRADE = b"Upgrade: websocket"
FIRST_BYTE_OF_A_TEXT_FRAME = b"\x81"
TRY_AGAIN = b"HTTP/1.0 503 X\r\n\r\n" + json.dumps(
    {"error": {"code": "try_again", "message": "the database is busy"}}
).encode("ascii")


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(patience, "LONGEST_PAUSE", 0.01)


@pytest.fixture
def plays_right(draft, arena):
    """Plays through the given address, and checks the one run and what the model was asked."""

    def check(url=None, **options):
        model = Watched()
        run = Arena(url, **options).play("p", model)
        assert run.score == pytest.approx(expected_score(draft, following))
        assert model.asked == served(draft)
        assert len(arena.runs()) == 1

    return check


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" Host:8000/ ", "http://host:8000"),
        ("HTTPS://host:443/spice/", "https://host/spice"),
        ("http://[::1]:8000", "http://[::1]:8000"),
    ],
)
def test_an_address_has_one_spelling(typed, meant):
    assert str(Address.parse(typed)) == meant


@pytest.mark.parametrize("typed", ["ftp://host", "host:port", "http://", "a b", "http://u:p@host"])
def test_what_is_not_an_address_is_refused(typed):
    with pytest.raises(SpiceError, match="not a server address"):
        Address.parse(typed)


def test_websocket_is_preferred(plays_right, server, new_proxy):
    proxy = new_proxy(server)
    plays_right(proxy.url)
    assert (proxy.count("/play"), proxy.count("/rankings")) == (1, 0)


@pytest.mark.parametrize(
    "block",
    [
        lambda data: status(403) if UPGRADE in data else None,
        lambda data: CUT if UPGRADE in data else None,
        lambda data: threading.Event().wait(0.5) or CUT if UPGRADE in data else None,
        lambda data: CUT if data.startswith(FIRST_BYTE_OF_A_TEXT_FRAME) else None,
    ],
    ids=["refused", "cut", "ignored", "cut at the first frame"],
)
def test_play_falls_back_to_http_where_websocket_is_blocked(
    plays_right, server, new_proxy, monkeypatch, block
):
    monkeypatch.setattr(websocket, "HANDSHAKE_SECONDS", 0.2)
    proxy = new_proxy(server, on_request=block)
    plays_right(proxy.url)
    assert proxy.count("/rankings") == 6


def test_insisting_on_a_blocked_websocket_says_so(arena, server, new_proxy):
    proxy = new_proxy(server, on_request=lambda data: status(403) if UPGRADE in data else None)
    with pytest.raises(SpiceError, match="not over WebSocket"):
        Arena(proxy.url, transport="websocket").play("p", following)


@pytest.mark.parametrize("transport", ["auto", "websocket", "http"])
@pytest.mark.parametrize("lost", [b'"position":1', b'"position":4', b'"position":7'])
def test_a_lost_reply_costs_nothing(plays_right, server, new_proxy, transport, lost):
    hook = nth(1, lost)
    plays_right(new_proxy(server, on_reply=hook).url, transport=transport)
    assert hook.seen > 1


@pytest.mark.parametrize("reply", [TRY_AGAIN, status(502), status(504)])
def test_a_busy_or_restarting_server_is_waited_for(plays_right, server, new_proxy, reply):
    busy = {b"POST /api/v1/runs ": 5, b"/rankings": 5}

    def hook(data):
        for marker, left in busy.items():
            if left and marker in data:
                busy[marker] -= 1
                return reply
        return None

    plays_right(new_proxy(server, on_request=hook).url, transport="http")
    assert not any(busy.values())


def test_a_connection_left_idle_by_a_slow_model_is_replaced(arena, server, new_proxy, monkeypatch):
    now = [0]
    monkeypatch.setattr(channel, "monotonic", lambda: now[-1])
    proxy = new_proxy(server)
    model = Watched(3, lambda: now.append(600))
    assert Arena(proxy.url).play("p", model).finished
    assert (proxy.count("/play"), proxy.count("/rankings"), len(model.asked)) == (2, 0, 6)


def test_patience_ends_with_the_cause_and_how_to_resume(arena, server):
    with pytest.raises(UnreachableError, match=r"(?s)server is running.*resume=True"):
        Arena(patience=0.05).play("p", Watched(3, server.stop))


def test_a_rotated_token_is_reported_and_not_retried(arena, service):
    with pytest.raises(RefusedError) as refusal:
        arena.play("p", Watched(3, lambda: rotate_token(service, "Otters")))
    assert refusal.value.code == "bad_token"


def test_two_players_of_one_run_do_not_mix(arena, team):
    model = Watched(3, lambda: team.answer(team.runs()[0], 3, [5]))
    with pytest.raises(RefusedError, match="first answer stands"):
        arena.play("p", model)


def test_the_server_may_sit_under_a_path(plays_right, service, cleanup, new_proxy):
    server = ServerThread(service, root_path="/spice")
    cleanup.callback(server.stop)
    proxy = new_proxy(server)
    plays_right(f"{proxy.url}/spice/")
    assert (proxy.count("GET /spice/api/v1/runs/1/play"), proxy.count("/rankings")) == (1, 0)
    with pytest.raises(UnreachableError, match="its path included"):
        Arena(f"{proxy.url}/spice/board").problems()


@pytest.mark.parametrize("tunnels", [True, False])
def test_proxy_settings_are_honoured(
    plays_right, server, new_proxy, monkeypatch, closed_port, tunnels
):
    password = b"Proxy-Authorization: Basic " + base64.b64encode(b"me:p@ss")

    def guard(data):
        if data.startswith((b"CONNECT", b"GET http", b"POST http")) and password not in data:
            return status(407)
        return status(403) if data.startswith(b"CONNECT") and not tunnels else None

    proxy = new_proxy(server, on_request=guard)
    only_by_proxy = f"http://127.0.0.1:{closed_port}"
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    with pytest.raises(UnreachableError, match=r"407.*NO_PROXY"):
        Arena(only_by_proxy).problems()
    monkeypatch.setenv("HTTP_PROXY", f"http://me:p%40ss@127.0.0.1:{proxy.port}")
    plays_right(only_by_proxy)
    assert proxy.count("/rankings") == (0 if tunnels else 6)


def test_no_proxy_is_honoured(plays_right, monkeypatch, closed_port):
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{closed_port}")
    with pytest.raises(UnreachableError, match=f"the proxy 127.0.0.1:{closed_port}"):
        Arena().problems()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    plays_right()


def test_https_checks_the_certificate_and_tunnels(
    plays_right, server, new_proxy, certificate, monkeypatch
):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate / "cert.pem", certificate / "key.pem")
    front = new_proxy(server, tls=context)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with pytest.raises(UnreachableError, match="SSL_CERT_FILE"):
        Arena(front.url).problems()

    tunnel = new_proxy(front)
    monkeypatch.setenv("HTTPS_PROXY", tunnel.url)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate / "cert.pem"))
    plays_right(front.url)
    assert tunnel.count("CONNECT") > 0
    assert (tunnel.count("Bearer"), front.count("/play"), front.count("/rankings")) == (0, 1, 0)


def test_a_server_that_never_answered_is_reported_at_once(home, closed_port):
    with pytest.raises(UnreachableError, match="Check the address and port"):
        Arena(f"127.0.0.1:{closed_port}", "token").play("p", following)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (status(200), "not as a SPiCe Arena server"),
        (status(404), "HTTP status 404"),
        (status(301, "Location: https://127.0.0.1/api/v1/problems"), "to https://127.0.0.1. If"),
        (b"SSH-2.0\r\n", "not valid HTTP"),
    ],
)
def test_something_else_at_the_address_is_named(home, server, new_proxy, reply, cause):
    with pytest.raises(UnreachableError, match=cause):
        Arena(new_proxy(server, on_request=lambda data: reply).url).problems()
