"""Rankings a second on each transport, beside the PHP baseline: python -m benchmarks.steps"""

import argparse
import itertools
from contextlib import ExitStack
from functools import partial
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from benchmarks import harness, load
from spice_arena import Arena
from spice_arena.formats import prefix_line
from spice_arena.messages import RunRequest
from spice_arena.terminal import print_table, say
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.starting import start_run
from spice_arena_server.service import Service
from spice_arena_server.teams.accounts import add_team
from tests.support.databases import new_service

CLASS_SIZE = 32
# The baseline is timed on the start of a run: it does nothing at the end, so that loses it nothing.
BASELINE_STEPS = 10_000

_names = (f"run{number}" for number in itertools.count())


class Cases:
    """Each case gives rankings a second. Ours play whole runs, starting and scoring included."""

    def __init__(self, service: Service, draft: Draft, port: int) -> None:
        self.service, self.draft, self.port = service, draft, port
        self.size = len(draft.test_sets["public"].prefixes)
        self.first = prefix_line(draft.test_sets["public"].prefixes[-1])
        self.tokens = [add_team(service, f"Team {n}").token for n in range(CLASS_SIZE)]

    def query(self, user: str) -> str:
        return f"user={user}&problem={self.draft.id}&submission={next(_names)}"

    def with_urllib(self, port: int, user: str) -> float:
        """The client of 2016: urllib, and a new connection for each prefix."""
        fetch = build_opener(ProxyHandler({})).open
        ranking = quote(" ".join(map(str, load.RANKING)))
        start = f"http://127.0.0.1:{port}/submit.php?{self.query(user)}&ranking={ranking}"

        def play() -> None:
            reply = self.first
            for number in range(1, self.size + 1):
                with fetch(
                    f"{start}&prefix_number={number}&prefix={reply.replace(' ', '%20')}"
                ) as got:
                    reply = got.read().decode()[:-1]
            if not reply.startswith("[Success]"):
                raise RuntimeError(reply)

        return self.size / harness.seconds(play)

    def with_our_client(self, **options: str) -> float:
        def play() -> None:
            arena = Arena(f"http://127.0.0.1:{self.port}", token=self.tokens[0], **options)
            arena.play(self.draft.id, lambda prefix: load.RANKING, name=next(_names))

        return self.size / harness.seconds(play)

    def class_of_2016(self, port: int, users: list[str]) -> float:
        steps = min(BASELINE_STEPS // CLASS_SIZE, self.size)
        return load.drive(
            load.player_of_2016, [(port, self.query(u), self.first, steps) for u in users]
        ).rate

    def class_on_websockets(self) -> float:
        def started(token: str) -> int:
            request = RunRequest(problem=self.draft.id, name=next(_names))
            return start_run(self.service, token, request).id

        players = [(self.port, token, started(token), self.size) for token in self.tokens]
        return load.drive(load.websocket_player, players).rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--problem", default="1", help="of the archive that SPICE_ARCHIVE names")
    parser.add_argument("--only", default="", help="the cases that start so, like '1 player'")
    options = parser.parse_args()
    draft = harness.problem(options.problem)
    prefixes = draft.test_sets["public"].prefixes
    with ExitStack() as stack:
        folder = stack.enter_context(harness.scratch())
        service = stack.enter_context(new_service(folder))
        save_problems(service, [draft])
        ours = stack.enter_context(harness.our_server(service, folder)).port
        php = {n: stack.enter_context(harness.php_server(prefixes, folder, n)) for n in (1, 2)}
        cases = Cases(service, draft, ours)
        every = {
            "1 player: PHP, urllib": partial(cases.with_urllib, php[1], "player"),
            "1 player: our client (WebSocket)": cases.with_our_client,
            "1 player: our client, JSON over HTTP": partial(
                cases.with_our_client, transport="http"
            ),
            "1 player: /submit.php, urllib": partial(cases.with_urllib, ours, cases.tokens[0]),
            **{
                f"32 players: PHP, workers: {n}": partial(
                    cases.class_of_2016, port, ["player"] * CLASS_SIZE
                )
                for n, port in php.items()
            },
            "32 players: WebSocket": cases.class_on_websockets,
            "32 players: /submit.php": partial(cases.class_of_2016, ours, cases.tokens),
        }
        chosen = {name: case for name, case in every.items() if name.startswith(options.only)}
        figures = harness.interleave(chosen, options.rounds)
        say(f"{len(prefixes):,} prefixes; fsync {harness.fsync_seconds(folder) * 1e6:.0f} µs")

    rows = []
    for name, measured in figures.items():
        # Each case is set against the baseline at its best for that number of players.
        rivals = [
            f for other, f in figures.items() if other.startswith(f"{name.split(':')[0]}: PHP")
        ]
        best = max(rivals, key=lambda rival: rival.median)
        rows.append([name, f"{measured.median:,.0f}", measured.over(best)])
    print_table(["case", "rankings a second", "ratio to PHP"], rows)


if __name__ == "__main__":
    main()
