"""Commands and Python calls on the 2016 data: python -m benchmarks.commands [GROUP...]

commands    each command, beside the start of a bare Python
api         each call of Arena
importing   the archive is imported while 8 teams play
latency     `spice play all` and its longest run alone, with 20 ms added each way
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import harness, load
from benchmarks.slow_link import slow_link
from spice_arena import Arena, evaluate
from spice_arena.messages import RunRequest
from spice_arena.terminal import print_table, say
from spice_arena_server.problems.importing import import_archive
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.starting import start_run
from spice_arena_server.teams.accounts import add_team
from tests.support.databases import new_service
from tests.support.season import quick_draft
from tests.support.servers import url_of


class Bench:
    """An empty competition, its server, and a team that the commands act as."""

    def __init__(self, stack: ExitStack) -> None:
        self.folder = stack.enter_context(harness.scratch())
        self.service = stack.enter_context(new_service(self.folder))
        self.server = stack.enter_context(harness.our_server(self.service, self.folder))
        (self.folder / "model.py").write_text(f"def constant(prefix): return {load.RANKING}")
        os.environ.update(
            SPICE_DATABASE_URL=url_of(self.service),
            SPICE_SERVER=self.server.url,
            SPICE_TOKEN=add_team(self.service, "Otters").token,
            SPICE_CACHE=str(self.folder / "cache"),
            NO_PROXY="127.0.0.1",
        )

    def run(self, line: str) -> float:
        program, *words = (word.format(archive=harness.ARCHIVE) for word in line.split())
        command = [Path(sysconfig.get_path("scripts"), program), *words]
        with (self.folder / f"{words[0]}.out").open("wb") as output:
            options = {"stdout": output, "stderr": subprocess.DEVNULL, "check": True}
            return harness.seconds(lambda: subprocess.run(command, cwd=self.folder, **options))

    def start_to_serve(self) -> float:
        self.server.stop()
        return harness.seconds(self.server.start)


def report(cases: dict[str, Callable[[], float]], rounds: int) -> None:
    figures = harness.interleave(cases, rounds)
    first, yardstick = next(iter(figures.items()))
    rows = [[name, f"{f.median:.3f}", f.over(yardstick)] for name, f in figures.items()]
    print_table(["case", "seconds", f"ratio to {first}"], rows)


def commands(bench: Bench, rounds: int) -> None:
    import_archive(bench.service, harness.ARCHIVE)
    lines = [
        "python -c pass",
        "spice --help",
        "spice problems",
        "spice download 5",
        "spice play 0 -m model.py:constant",
        "spice play 5 -m trigram",
        "spice runs",
        "spice board",
        "spice predict {archive}/train/5.spice.train {archive}/prefixes/5.spice.prefix.public "
        "-m trigram",
        "spice score predict.out {archive}/targets/5.spice.target.public",
        "spice-server --help",
        "spice-server problem list",
        "spice-server results export marks.csv",
        "spice-server backup backup.db --yes",
        "spice-server restore backup.db --yes",
        "spice-server rescore",
    ]
    cases = {line.split(" {")[0]: partial(bench.run, line) for line in lines}
    report(cases | {"spice-server serve, until it answers": bench.start_to_serve}, rounds)


def api(bench: Bench, rounds: int) -> None:
    import_archive(bench.service, harness.ARCHIVE)
    arena = Arena()
    train = arena.problem("5").train
    calls = {
        "team()": arena.team,
        "problems()": arena.problems,
        "problem('5').train, cached": lambda: arena.problem("5").train,
        "play('0')": lambda: arena.play("0", lambda prefix: load.RANKING),
        "play_all()": lambda: arena.play_all(lambda prefix: load.RANKING),
        "runs()": arena.runs,
        "leaderboard()": arena.leaderboard,
        "evaluate('trigram', train of 5)": lambda: evaluate("trigram", train),
    }
    report({name: partial(harness.seconds, call) for name, call in calls.items()}, rounds)


def importing(bench: Bench, rounds: int) -> None:
    save_problems(bench.service, [quick_draft("played")])
    tokens = [add_team(bench.service, f"Team {n}").token for n in range(8)]
    tallies: list[load.Tally] = []
    done = threading.Event()

    def play() -> None:
        while not done.is_set():
            request = RunRequest(problem="played", name=str(len(tallies)))
            players = [
                (bench.server.port, token, start_run(bench.service, token, request).id, 1000)
                for token in tokens
            ]
            tallies.append(load.drive(load.websocket_player, players))

    playing = threading.Thread(target=play)
    playing.start()
    try:
        took = bench.run("spice-server problem import {archive}")
    finally:
        done.set()
        playing.join()
    steps = np.concatenate([tally.steps for tally in tallies])
    say(
        f"Import: {took:.1f} s. Meanwhile {len(steps):,} steps, of which "
        f"{sum(tally.errors for tally in tallies)} failed; the slowest took {steps.max():.2f} s."
    )


def latency(bench: Bench, rounds: int) -> None:
    import_archive(bench.service, harness.ARCHIVE)
    longest = max(Arena().problems(), key=lambda problem: problem.test_sizes["public"]).id
    with slow_link(bench.server.port, 0.02) as port:
        options = f"-m model.py:constant --server http://127.0.0.1:{port}"
        report(
            {
                f"spice play {which}": partial(bench.run, f"spice play {which} {options}")
                for which in (longest, "all")
            },
            rounds=1,
        )


def main() -> None:
    groups = {group.__name__: group for group in (commands, api, importing, latency)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("groups", nargs="*", default=list(groups))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not harness.ARCHIVE:
        sys.exit("set SPICE_ARCHIVE to the folder of the 2016 data")
    for name in options.groups:
        with ExitStack() as stack:
            groups[name](Bench(stack), options.rounds)


if __name__ == "__main__":
    main()
