"""Two competitions that differ only in their private targets must look the same from outside.

Every route of the app is asked, with every mix of the values below. A route with a parameter that
has no values here, or one that acts and has no entry in ``ACTS``, fails the test until it gets one.
"""

import itertools
import random
import re
from contextlib import ExitStack

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import update

from spice_arena.archive import TestSet
from spice_arena.sequences import Targets
from spice_arena_server.competition.acts import change_settings
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.restoring import restore
from spice_arena_server.handout.wheel import wheel_name
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.rescoring import rescore
from spice_arena_server.runs.revealing import reveal
from spice_arena_server.storage.packing import pack_test_set
from spice_arena_server.storage.schema import test_sets as stored_sets
from spice_arena_server.teams.joining import open_joining
from tests.support.pages import Visitor
from tests.support.problems import make_draft, served
from tests.support.season import add_teams, finish_run
from tests.support.servers import ServerThread
from tests.support.teams import Team, exchange

DRAFTS = [make_draft("p"), make_draft("q", seed=1)]
NAMES = ["Otters", "Herons", "Lynxes", "Newts", "Wrens"]
STEPS = range(1, 7)

# Runs 1 to 4 are the public and private runs on "p" of the Otters, then of the Herons.
# A query's parameter is also left out.
VALUES = {
    "problem_id": ["p", "q"],
    "problem": ["p"],
    "split": ["public", "private"],
    "run_id": [1, 2, 4],
    "first": [2],
    "second": [4],
    "count": [3],
    "view": ["projector"],
    "name": ["site.css", wheel_name()],
    "after": ["/team"],
    "game": [{"puzzle": 1, "ranking": 2, "done": True}],
}


class Twin:
    """A served copy of a competition. ``seen`` holds all that it has answered, by request."""

    def __init__(self, service, tokens, code, cleanup):
        self.service, self.tokens, self.code, self.seen = service, tokens, code, {}
        self.server = ServerThread(service)
        cleanup.callback(self.server.stop)
        self.teams = {name: Team(self.server.url, token) for name, token in tokens.items()}
        self.viewers = {
            "visitor": Visitor(self.server.url),
            "browser": Visitor(self.server.url).sign_in(tokens["Otters"]),
            "program": self.teams["Otters"].http,
        }
        for client in (*self.viewers.values(), *(team.http for team in self.teams.values())):
            cleanup.callback(client.close)

    def note(self, route, *answers):
        self.seen.setdefault(route, []).extend(map(whole, answers))

    def read(self, route):
        for path, query in requests_of(route):
            for viewer in self.viewers.values():
                with viewer.stream("GET", path, params=query) as reply:
                    if "event-stream" in reply.headers.get("content-type", ""):
                        lines = itertools.takewhile(bool, reply.iter_lines())
                        self.note(route.path, path, query, list(lines))
                    else:
                        reply.read()
                        self.note(route.path, path, query, reply)

    def knock(self, route):
        """The host's routes must refuse, whatever is asked."""
        path = re.sub(r"{\w+}", "1", route.path)
        for viewer, method in itertools.product(self.viewers.values(), sorted(route.methods)):
            reply = viewer.request(method, path)
            assert reply.status_code in (401, 403), path
            self.note(route.path, reply)


def whole(answer):
    if not hasattr(answer, "status_code"):
        return answer
    headers = {name: value for name, value in answer.headers.items() if name != "date"}
    return answer.status_code, headers, answer.content


def requests_of(route):
    in_path = re.findall(r"{(\w+)}", route.path)
    dependant = getattr(route, "dependant", None)
    in_query = [field.name for field in dependant.query_params] if dependant else []
    assert set(in_path + in_query) <= set(VALUES), f"give values for the parameters of {route.path}"
    for parts in itertools.product(*(VALUES[name] for name in in_path)):
        for values in itertools.product(*([None, *VALUES[name]] for name in in_query)):
            query = {}
            for name, value in zip(in_query, values, strict=True):
                query |= value if isinstance(value, dict) else {name: value} if value else {}
            yield route.path.format(**dict(zip(in_path, parts, strict=True))), query


def start_runs(twin):
    otters = twin.teams["Otters"]
    unfinished = otters.play(otters.start("q", "private"), steps=3)
    return [unfinished, otters.start("q", "private", "again"), otters.start("p", "private")]


def play_over_http(twin):
    team = twin.teams["Lynxes"]
    run = team.start("p", "private")
    path = f"/api/v1/runs/{run['id']}/rankings"
    # The last ranking is sent again, and then another in its place.
    sent = [*((position, [0, 1]) for position in STEPS), (6, [0, 1]), (6, [2])]
    replies = [team.http.post(path, json={"position": n, "ranking": r}) for n, r in sent]
    assert replies[5].json()["finished"]
    return replies


def play_over_a_socket(twin):
    team = twin.teams["Newts"]
    run = team.start("p", "private")
    with team.socket(run) as socket:
        replies = [socket.recv(60), *(exchange(socket, position) for position in STEPS)]
    assert replies[-1]["finished"]
    with team.socket(run) as socket:
        return [*replies, socket.recv(60)]


def play_as_in_2016(twin):
    prefixes = [*enumerate(served(DRAFTS[0], "private"), 1)]
    replies = [twin.teams["Wrens"].submit(prefix, n) for n, prefix in prefixes + prefixes]
    assert replies[5].startswith("[Success]")
    return replies


def send_form(path, **fields):
    def send(twin):
        with Visitor(twin.server.url) as browser:
            known = {"token": twin.tokens["Otters"], "code": twin.code}
            reply = browser.send_form(path, **known, **fields)
        assert reply.status_code < 400
        return [reply]

    return send


ACTS = {
    "/api/v1/runs": start_runs,
    "/api/v1/runs/{run_id}/rankings": play_over_http,
    "/api/v1/runs/{run_id}/play": play_over_a_socket,
    "/submit.php": play_as_in_2016,
    "/sign-in": send_form("/sign-in"),
    "/sign-out": send_form("/sign-out"),
    "/join": send_form("/join", name="Ibexes"),
}


def act_while_watched(twin, routes):
    """Use each route that acts, with boards open, and note what they show in the end."""
    with ExitStack() as stack:
        streams = [
            stack.enter_context(twin.viewers[who].events(**query))
            for who in ("visitor", "browser")
            for query in ({}, {"problem": "p"}, {"view": "projector"})
        ]
        for route in routes:
            if route.methods != {"GET"} and route.path != "/openapi.json":
                assert route.path in ACTS, f"say in ACTS how to use {route.path}"
                twin.note(route.path, *ACTS[route.path](twin))
        finish_run(twin.service, "Last of all", "p", baseline=True, name="marker")
        change_settings(twin.service, freeze_at=None)
        for stream in streams:
            twin.note("/events", next(panel for panel in stream if "Last of all" in panel))


def walk(twin, monkeypatch, *, act):
    # Both twins draw the same cookies and tokens, so that nothing needs masking.
    draw = random.Random(0).randbytes
    monkeypatch.setattr("secrets.token_bytes", lambda count=None: draw(count or 32))
    twin.seen = {}
    routes = list(iter_route_contexts(twin.server.app.routes))
    for_host = [route for route in routes if route.path.startswith("/host")]
    for_all = [route for route in routes if route not in for_host]

    def read_all():
        for route in for_all:
            if "GET" in (route.methods or ()):
                twin.read(route)

    read_all()
    if act:
        act_while_watched(twin, for_all)
        read_all()
        for route in for_host:
            twin.knock(route)
        assert set(twin.seen) == {route.path for route in routes}
    return twin.seen


@pytest.fixture
def twins(service, clock, new_competition, cleanup):
    save_problems(service, DRAFTS)
    tokens, code = add_teams(service, NAMES), open_joining(service)
    for name, skill in (("Otters", 1), ("Herons", 0)):
        for split in ("public", "private"):
            clock.advance(minutes=1)
            finish_run(service, name, "p", split, skill=skill)
    finish_run(service, "trigram", "p", "private", baseline=True)
    change_settings(service, address="http://arena.test", daily_quota=5, freeze_at="now")
    clock.advance(minutes=1)
    same, changed = new_competition(clock=clock), new_competition(clock=clock)
    for copy in (same, changed):
        restore(copy, service.database)
    with changed.writing() as tx:
        for draft in DRAFTS:
            # The next symbol is now the one that the Herons rank first, so the order turns over.
            prefixes = draft.test_sets["private"].prefixes
            targets = Targets.certain([(prefix[-1] + 2) % 6 for prefix in prefixes])
            packed, digest = pack_test_set(TestSet(prefixes, targets))
            private = update(stored_sets).filter_by(problem_id=draft.id, split="private")
            tx.sql.execute(private.values(packed=packed, sha256=digest))
        tx.record(Act.RESCORED)
    _, differences = rescore(changed, write=True)
    assert [each.split for each in differences] == ["private"] * 3
    return [Twin(copy, tokens, code, cleanup) for copy in (same, changed)]


def test_no_route_depends_on_a_private_target_until_the_reveal(twins, monkeypatch):
    def differing(**options):
        one, other = (walk(twin, monkeypatch, **options) for twin in twins)
        return {route for route in one if one[route] != other[route]}

    assert differing(act=True) == set()
    for twin in twins:
        reveal(twin.service)
    assert differing(act=False) >= {
        "/",
        "/projector",
        "/events",
        "/problems/{problem_id}",
        "/team",
        "/team/runs/{run_id}",
        "/debrief",
        "/debrief/{problem_id}",
        "/api/v1/leaderboard",
        "/api/v1/runs",
        "/api/v1/runs/{run_id}",
        "/api/v1/runs/{run_id}/prefixes",
        "/data/{problem_id}.spice.target.{split}",
    }
