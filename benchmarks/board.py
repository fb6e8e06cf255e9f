"""A season the size of 2016's, and what an audience costs: python -m benchmarks.board"""

import argparse
import asyncio
import itertools
import re
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import psutil

from benchmarks import harness, load
from spice_arena.messages import RunRequest
from spice_arena.terminal import print_table, say
from spice_arena_server.competition.acts import change_settings
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.starting import start_run
from spice_arena_server.service import Service
from tests.support.databases import new_service
from tests.support.season import add_teams, fill_season, finish_run, quick_draft
from tests.support.servers import ServerProcess

TEAMS, RUNS, PROBLEMS = 82, 3698, [str(number) for number in range(1, 16)]
BOARDS = ["/", "/api/v1/leaderboard", "/projector", "/problems/1"]
OTHER_PAGES = ["/team", "/problems", "/problems/1/by-hand", "/rules", "/start", "/docs"]

AUDIENCE = 200
# While players are timed, some team finishes a short problem this often, so every push has news.
FINISH_EVERY, SHORT_SIZE, SHORT_PROBLEMS = 0.5, 10, ["a", "b", "c", "d"]

# A token, the id of a run, and its number of prefixes.
Started = tuple[str, int, int]

_numbers = itertools.count(1)


@dataclass(frozen=True)
class Season:
    service: Service
    server: ServerProcess
    folder: Path
    tokens: dict[str, str]

    def page(self, path: str, times: int = 1) -> float:
        """Give the milliseconds from connecting to the last byte, as a team that is signed in."""

        def fetch() -> None:
            with closing(HTTPConnection("127.0.0.1", self.server.port)) as connection:
                token = self.tokens["Team 1"]
                connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
                reply = connection.getresponse()
                if not reply.read() or reply.status != 200:
                    raise RuntimeError(f"{path} answered {reply.status}")

        return 1000 * float(np.median([harness.seconds(fetch) for _ in range(times)]))

    def page_after_a_best_run(self, path: str, rounds: Iterator[int]) -> float:
        """The team takes the lead on problem 1, so ranks, gaps and the chart all change."""
        number = next(rounds)
        skill = 1 - 0.05 / number
        finish_run(self.service, f"Team {number % TEAMS + 1}", "1", skill=skill, full=True)
        return self.page(path)

    def page_after_a_setting(self, path: str) -> float:
        change_settings(self.service, title=f"Season {next(_numbers)}")
        return self.page(path)

    def started(self, token: str, problem_id: str) -> Started:
        request = RunRequest(problem=problem_id, name=f"run{next(_numbers)}")
        run = start_run(self.service, token, request)
        return token, run.id, run.total

    def memory(self) -> str:
        process = psutil.Process(self.server.process.pid)
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]
        return f"{process.memory_info().rss / 1e6:.0f} MB (peak {int(peak) * 1024 / 1e6:.0f} MB)"


def drafts() -> list[Draft]:
    if harness.ARCHIVE:
        return [harness.problem(problem_id) for problem_id in PROBLEMS]
    return [quick_draft(problem_id, 4300, seed=int(problem_id)) for problem_id in PROBLEMS]


@contextmanager
def season(problems: list[Draft], runs: int) -> Iterator[Season]:
    with harness.scratch() as folder, new_service(folder) as service:
        save_problems(service, problems)
        tokens = fill_season(service, TEAMS, runs, full=True)
        with harness.our_server(service, folder) as server:
            yield Season(service, server, folder, tokens)


def time_pages(small: Season, large: Season, rounds: int) -> None:
    say(f"Server memory before any request: {large.memory()}")
    say(f"The first board after a start: {small.page('/'):.0f} and {large.page('/'):.0f} ms")
    rows = []

    def compare(label: str, case: str, *arguments: object) -> None:
        cases = {
            name: partial(getattr(each, case), *arguments)
            for name, each in (("small", small), ("large", large))
        }
        few, many = harness.interleave(cases, rounds).values()
        rows.append([label, f"{few.median:.1f}", f"{many.median:.1f}", many.over(few)])

    for path in BOARDS + OTHER_PAGES:
        small.page(path), large.page(path)
        compare(path, "page", path, 5)
    best_runs = itertools.count(1)
    for path in BOARDS:
        small.page(path), large.page(path)
        compare(f"{path}, first after a new run", "page_after_a_best_run", path, best_runs)
    compare("/, first after a new setting", "page_after_a_setting", "/")
    print_table(["page", f"ms, {TEAMS} runs", f"ms, {RUNS:,} runs", "ratio"], rows)


def weigh(large: Season) -> None:
    large.page("/")
    say(f"Server memory with the board shown: {large.memory()}")
    for problem in large.service.current().released:
        large.page(f"/problems/{problem.id}")
        if problem.train:
            large.page(f"/problems/{problem.id}/by-hand")
        token, run_id, _ = large.started(large.tokens["Team 1"], problem.id)
        load.drive(load.websocket_player, [(large.server.port, token, run_id, 1)])
    say(f"After every problem's pages, and a step on each: {large.memory()}")
    size = sum(file.stat().st_size for file in large.folder.iterdir())
    say(f"Data folder, with problems and write-ahead log: {size / 1e6:.0f} MB")


@contextmanager
def open_boards(port: int, count: int) -> Iterator[list[socket.socket]]:
    """Open the projector, each problem's board, and the overall board for everyone else."""
    queries = ["view=projector", *(f"problem={each}" for each in PROBLEMS), *[""] * count]
    with ExitStack() as stack:
        boards = []
        for query in queries[:count]:
            board = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            board.sendall(f"GET /events?{query} HTTP/1.1\r\nHost: arena\r\n\r\n".encode())
            first = b""
            while not first.endswith(b"\n\n\r\n"):
                first += board.recv(1 << 20)
                if not first.startswith(b"HTTP/1.1 200"):
                    raise RuntimeError(first)
            boards.append(board)
        yield boards


def play(
    large: Season, players: list[Started], steps: int, short_runs: Iterator[Started], boards: int
) -> tuple[load.Tally, float]:
    """Let all play at once, with no time to think. Gives the server's processor seconds too."""
    port, process, heard = large.server.port, psutil.Process(large.server.process.pid), set()

    async def keep_finishing() -> None:
        for run in short_runs:
            player = load.websocket_player(load.Tally(), port, *run)
            await asyncio.gather(player, asyncio.sleep(FINISH_EVERY))

    def hear(board: socket.socket) -> None:
        if b"data: " in board.recv(1 << 20):
            heard.add(board)

    async def everyone(tally: load.Tally, sockets: list[socket.socket]) -> None:
        for board in sockets:
            asyncio.get_running_loop().add_reader(board.fileno(), hear, board)
        finishing = asyncio.create_task(keep_finishing())
        await asyncio.gather(
            *(load.websocket_player(tally, port, t, run, min(steps, n)) for t, run, n in players)
        )
        finishing.cancel()

    with open_boards(port, boards) as sockets:
        before = sum(process.cpu_times()[:2])
        tally = load.drive(everyone, [(sockets,)])
        worked = sum(process.cpu_times()[:2]) - before
    # A problem's own board has no news unless that problem is played.
    if len(heard) < boards - len(PROBLEMS):
        raise RuntimeError(f"only {len(heard)} of {boards} boards were brought up to date")
    return tally, worked


def time_audience(large: Season, rounds: int) -> None:
    save_problems(large.service, [quick_draft(each, SHORT_SIZE) for each in SHORT_PROBLEMS])
    more = add_teams(large.service, [f"Player {n}" for n in range(AUDIENCE - TEAMS)])
    tokens = [*large.tokens.values(), *more.values()]
    short = iter([large.started(t, each) for each in SHORT_PROBLEMS for t in large.tokens.values()])

    def played(teams: int, problem_id: str, steps: int, boards: int) -> tuple[load.Tally, float]:
        players = [large.started(token, problem_id) for token in tokens[:teams]]
        return play(large, players, steps, short, boards)

    # Other work on the machine disturbs the server's processor time less than it does the rate.
    costs = {0: harness.Figures([]), AUDIENCE: harness.Figures([])}

    def rate(boards: int) -> float:
        tally, worked = played(32, "1", 2000, boards)
        costs[boards].rounds.append(1e6 * worked / len(tally.steps))
        return tally.rate

    cases = {"without": partial(rate, 0), "with": partial(rate, AUDIENCE)}
    alone, watched = harness.interleave(cases, rounds).values()
    say(
        f"32 players, rankings a second: {alone.median:,.0f} unwatched, {watched.median:,.0f} "
        f"with {AUDIENCE} boards open: {watched.over(alone)}"
    )
    say(
        f"Server's processor time a step: {costs[0].median:.1f} µs unwatched, "
        f"{costs[AUDIENCE].median:.1f} µs watched: {costs[AUDIENCE].over(costs[0])}"
    )
    # Problem 4 of 2016 has 748 prefixes, so there these are whole runs, which all end together.
    tally, _ = played(AUDIENCE, "4", 748, AUDIENCE)
    p50, p99, worst = 1000 * np.quantile(tally.steps, [0.5, 0.99, 1])
    say(
        f"{AUDIENCE} players and {AUDIENCE} boards: {len(tally.steps):,} steps, {tally.errors} "
        f"errors, {tally.rate:,.0f} a second; median {p50:.1f} ms, p99 {p99:.1f} ms, "
        f"slowest {worst:.0f} ms; server memory {large.memory()}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=["pages", "audience"])
    options = parser.parse_args()
    problems = drafts()
    size = np.mean([len(problem.test_sets["public"].prefixes) for problem in problems])
    say(f"{TEAMS} teams, {len(problems)} problems, {size:,.0f} rankings a run on average")
    with season(problems, RUNS) as large:
        if options.only != "audience":
            with season(problems, TEAMS) as small:
                time_pages(small, large, options.rounds)
            weigh(large)
        if options.only != "pages":
            time_audience(large, options.rounds)


if __name__ == "__main__":
    main()
