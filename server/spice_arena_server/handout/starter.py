"""Play SPiCe with nothing but Python 3.8 or later. Improve the class Model, and run it again.

    python starter.py PROBLEM --token TOKEN             the public set, as often as you like
    python starter.py PROBLEM --token TOKEN --private   the private set, once

If it is stopped, the same command carries on where it was. A run is named after this file's
content, so an edited script starts a new public run.
"""

from __future__ import annotations

import argparse
import gzip
import hashlib
import http.client
import json
import os
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

SERVER = "http://localhost:8000"
END = -1


class Model:
    """Ranks symbols by how often they followed the last symbol of the prefix."""

    def __init__(self, sequences: list[list[int]], alphabet_size: int) -> None:
        self.after: dict[int | None, Counter[int]] = defaultdict(Counter)
        overall = Counter(range(END, alphabet_size))
        for sequence in sequences:
            last = None
            for symbol in [*sequence, END]:
                self.after[last][symbol] += 1
                overall[symbol] += 1
                last = symbol
        self.commonest = [symbol for symbol, _ in overall.most_common(5)]

    def rank(self, prefix: list[int]) -> list[int]:
        """Give up to five different symbols, the likeliest first. END is the end."""
        last = prefix[-1] if prefix else None
        seen = [symbol for symbol, _ in self.after[last].most_common(5)]
        return (seen + [symbol for symbol in self.commonest if symbol not in seen])[:5]


# Nothing below needs changing.

PATIENCE = 120


class Server:
    def __init__(self, address: str, token: str) -> None:
        self.url = urlsplit(address if "://" in address else f"http://{address}")
        secure = self.url.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        self.connection = connect(self.url.netloc, timeout=60)
        self.headers = {
            "Authorization": f"Bearer {quote(''.join(token.split()))}",
            "Content-Type": "application/json",
            "Accept-Encoding": "gzip",
        }

    def fetch(self, path: str, message: object = None) -> bytes:
        """Send one request. Every request here is safe to repeat, so a lost one is sent again."""
        method, body = ("GET", None) if message is None else ("POST", json.dumps(message).encode())
        for attempt in range(PATIENCE):
            try:
                whole_path = self.url.path.rstrip("/") + path
                self.connection.request(method, whole_path, body, self.headers)
                reply = self.connection.getresponse()
                data = reply.read()
            except (OSError, http.client.HTTPException) as error:
                self.connection.close()
                trouble = str(error)
            else:
                if reply.getheader("Content-Encoding") == "gzip":
                    data = gzip.decompress(data)
                if reply.status == 200:
                    return data
                trouble = f"status {reply.status}"
                if reply.status < 502:
                    ours = data.startswith(b'{"error"')
                    sys.exit(
                        f"Refused: {json.loads(data)['error']['message'] if ours else trouble}"
                    )
            if attempt == 1:
                print(f"\nNo answer from {self.url.netloc} ({trouble}); waiting", file=sys.stderr)
            time.sleep(min(attempt, 1))
        sys.exit("The server is not answering. Run the same command later to carry on.")

    def ask(self, path: str, message: object = None) -> Any:
        return json.loads(self.fetch(f"/api/v1{path}", message))


def train(server: Server, problem_id: str) -> tuple[Model, list[list[int]]]:
    problem = server.ask(f"/problems/{quote(problem_id, safe='')}")
    lines = server.fetch(f"/data/{problem_id}.spice.train") if problem["train_size"] else b""
    # The first line holds two counts, and every other line starts with its length.
    sequences = [[int(word) for word in line.split()[1:]] for line in lines.splitlines()[1:]]
    return Model(sequences, problem["alphabet_size"]), sequences


def play(server: Server, model: Model, problem_id: str, split: str, name: str) -> None:
    run = server.ask("/runs", {"problem": problem_id, "split": split, "name": name, "resume": True})
    if run["finished"]:
        print(f"Run {name} is finished already. Edit the model, or give another --name.")
    elif run["prefix"] is None:
        sys.exit(f"Run {name} is {run['state']}, and cannot go on.")
    elif run["position"] > 1:
        print(f"Resuming run {name} at prefix {run['position']} of {run['total']}.")
    step = run
    while not step["finished"]:
        if step["position"] % 100 == 0 and sys.stderr.isatty():
            print(f"{step['position']} of {run['total']}", end="\r", file=sys.stderr)
        answer = {"position": step["position"], "ranking": model.rank(step["prefix"])}
        step = server.ask(f"/runs/{run['id']}/rankings", answer)
    score = "secret until the reveal" if step["score"] is None else f"{step['score']:.6f}"
    print(f"Score on the {split} set of problem {problem_id}: {score}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Play one problem of SPiCe.")
    parser.add_argument("problem")
    parser.add_argument("--token", default=os.environ.get("SPICE_TOKEN"), help="your team's token")
    parser.add_argument("--server", default=os.environ.get("SPICE_SERVER", SERVER))
    parser.add_argument("--name", help="the run's name; a run of that name is resumed")
    parser.add_argument("--private", action="store_true", help="play the private set, once")
    parser.add_argument("--yes", action="store_true", help="do not ask to confirm")
    given = parser.parse_args()
    if not given.token:
        parser.error("give your team's token with --token")
    name = given.name or f"starter-{hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:6]}"
    server = Server(given.server, given.token)
    model, sequences = train(server, given.problem)
    if given.private:
        # A model that crashes should do so before the one attempt is used.
        for prefix in [[], *sequences[:20]]:
            model.rank(prefix)
        question = "There is one private run, and finishing it locks the problem. Type yes: "
        if not given.yes and input(question).strip().lower() != "yes":
            sys.exit("Nothing was played.")
    play(server, model, given.problem, "private" if given.private else "public", name)


if __name__ == "__main__":
    try:
        main()
    except (KeyboardInterrupt, EOFError):
        sys.exit("\nStopped. Run the same command to carry on.")
