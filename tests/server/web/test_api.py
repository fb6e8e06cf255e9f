import json
from contextlib import suppress

import httpx2
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.core.control import SkipTest
from websockets.exceptions import ConnectionClosed

from spice_arena.formats import read_sequences
from spice_arena.messages import STATUS, ErrorReply
from tests.support.problems import served
from tests.support.servers import ServerThread
from tests.support.teams import code_of, exchange


def test_a_run_has_the_documented_fields(draft, team):
    run = team.start(name="Équipe  <b>")
    wanted = {"problem": "p", "split": "public", "name": "Équipe <b>", "position": 1, "total": 6}
    wanted |= {"prefix": served(draft)[0], "finished": False, "score": None}
    assert {key: run[key] for key in wanted} == wanted
    assert team.http.get(f"/api/v1/runs/{run['id']}").json() == run


@pytest.mark.parametrize(
    ("method", "path", "body", "code"),
    [
        ("GET", "/api/v1/nothing", None, "not_found"),
        ("DELETE", "/api/v1/runs/1", None, "method_not_allowed"),
        ("GET", "/api/v1/runs/1/rankings", None, "method_not_allowed"),
        ("GET", "/api/v1/runs/99999999999999999999", None, "not_found"),
        ("GET", "/api/v1/runs/x", None, "invalid"),
        ("POST", "/api/v1/runs", "{", "invalid"),
        ("POST", "/api/v1/runs", '{"problem": "p", "name": "a\\u0000"}', "invalid"),
        ("POST", "/api/v1/runs", '{"problem": "p", "name": "\\ud800"}', "invalid"),
        ("POST", "/api/v1/runs", '{"problem": "\\u0000", "name": "a"}', "not_found"),
        ("POST", "/api/v1/runs", "x" * 70_000, "too_large"),
        ("POST", "/api/v1/runs/x/rankings", "{}", "invalid"),
        ("POST", "/api/v1/runs/1/rankings", "", "invalid"),
        ("POST", "/api/v1/runs/1/rankings", '{"position": 1, "ranking": [0.5]}', "invalid"),
        ("POST", "/api/v1/runs/1/rankings", '{"position": 1, "ranking": [true]}', "invalid"),
        ("POST", "/api/v1/runs/1/rankings", " " * 5000, "too_large"),
        ("POST", "/api/v1/runs/1/rankings", " " * 70_000, "too_large"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_every_error_has_the_one_shape(draft, team, method, path, body, code):
    reply = team.http.request(
        method, path, content=body, headers={"Content-Type": "application/json"}
    )
    assert ErrorReply.model_validate_json(reply.content).error.code == code
    assert reply.status_code == STATUS[code]


@pytest.mark.parametrize("path", ["/api/v1/runs", "/api/v1/team", "/data/p.spice.train"])
def test_a_team_route_needs_a_token(draft, server, path):
    for headers in ({}, {"Authorization": "Bearer nobody"}):
        reply = httpx2.get(server.url + path, headers=headers)
        assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_training_file_comes_gzipped_or_plain_and_is_cached(draft, team):
    zipped = team.http.get("/data/p.spice.train")
    assert zipped.headers["content-encoding"] == "gzip"
    assert read_sequences(zipped.content, "f") == draft.train
    address = f"{team.url}/data/p.spice.train?user={team.token}"
    plain = httpx2.get(address, headers={"Accept-Encoding": "identity"})
    assert ("content-encoding" in plain.headers, plain.content) == (False, zipped.content)
    assert httpx2.get(address, headers={"If-None-Match": zipped.headers["etag"]}).status_code == 304


def test_a_socket_outlives_a_malformed_frame_but_not_an_oversized_one(draft, team):
    with team.socket(team.start()) as socket:
        socket.recv()
        for frame in ("nonsense", b"\xff", '{"position": 1}'):
            socket.send(frame)
            assert code_of(json.loads(socket.recv())) == "invalid"
        socket.send(['{"position": 1, ', '"ranking": [0]}'])
        assert json.loads(socket.recv())["position"] == 2
        socket.send(" " * 5000)
        with pytest.raises(ConnectionClosed, match="1009"):
            socket.recv()


def test_frames_sent_ahead_are_answered_in_order(draft, team):
    with team.socket(team.start()) as socket:
        socket.recv()
        for position in (1, 2, 9, 3, 4):
            socket.send(json.dumps({"position": position, "ranking": [0]}))
        replies = [json.loads(socket.recv(30)) for _ in range(5)]
        assert [reply.get("position") for reply in replies] == [2, 3, None, 4, 5]
        assert exchange(socket, 5)["position"] == 6


def test_a_path_prefix_works_whether_or_not_the_proxy_cuts_it_off(
    service, draft, new_team, cleanup
):
    server = ServerThread(service, root_path="/spice")
    cleanup.callback(server.stop)
    team = new_team(server)
    assert team.play(team.start())["finished"]
    assert f"{server.url}/data/p.spice.public.test" in team.submit("1 1", 1)
    assert httpx2.get(f"http://127.0.0.1:{server.port}/healthz").status_code == 200


def test_schemathesis_finds_no_server_error(draft, team):
    team.play(team.start(), steps=2)
    schema = schemathesis.openapi.from_url(f"{team.url}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert {"/submit.php", "/api/v1/runs/{run_id}/rankings"} < {each.path for each in operations}
    for operation in operations:
        for mode in schemathesis.GenerationMode:

            @settings(max_examples=15, suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(generation_mode=mode))
            def fuzz(case):
                case.call_and_validate(headers=team.headers, checks=[not_a_server_error])

            # An operation that takes nothing has no invalid form.
            with suppress(Unsatisfiable, SkipTest):
                fuzz()
