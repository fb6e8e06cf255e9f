"""A team that speaks the three protocols by hand, with none of the product's client."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlencode

import httpx2
from websockets.sync.client import connect

RIVAL_RANKINGS = [list(pair) for pair in itertools.permutations(range(6), 2)][:16]


def line_of(prefix):
    return " ".join(map(str, [len(prefix), *prefix]))


def code_of(reply):
    """The code of a refusal, whichever transport it came by. None if it is not a refusal."""
    if isinstance(reply, str):
        return reply.split()[-1].strip("()") if reply.startswith("[Error]") else None
    body = reply if isinstance(reply, dict) else reply.json()
    return body["error"]["code"] if "error" in body else None


class Team:
    def __init__(self, url, token):
        self.url, self.token = url, token
        self.headers = {"Authorization": f"Bearer {token}"}
        # Plain HTTP needs no certificates, and loading them is slow.
        self.http = httpx2.Client(
            base_url=url, headers=self.headers, timeout=60, trust_env=False, verify=False
        )

    def start(self, problem="p", split="public", name="run", **more):
        body = {"problem": problem, "split": split, "name": name} | more
        return self.http.post("/api/v1/runs", json=body).json()

    def answer(self, run, position, ranking=(0, 1, 2)):
        body = {"position": position, "ranking": list(ranking)}
        return self.http.post(f"/api/v1/runs/{run['id']}/rankings", json=body).json()

    def play(self, run, ranker=lambda prefix: [0, 1, 2], steps=None):
        """Answer over HTTP from where ``run`` stands, to its end or for some steps."""
        step = run
        for _ in range(run["total"] - run["position"] + 1 if steps is None else steps):
            step = self.answer(run, step["position"], ranker(step["prefix"]))
            assert "error" not in step, step
        return run | step

    def runs(self):
        return self.http.get("/api/v1/runs").json()

    def socket(self, run):
        address = f"ws{self.url.removeprefix('http')}/api/v1/runs/{run['id']}/play"
        return connect(address, additional_headers=self.headers, proxy=None, open_timeout=60)

    def submit(self, prefix, number, ranking="0 1 2", problem="p", name="run", method="GET"):
        """One request of the 2016 protocol. ``prefix`` is a line, or a list of symbols."""
        query = {
            "user": self.token,
            "problem": problem,
            "submission": name,
            "prefix": prefix if isinstance(prefix, str) else line_of(prefix),
            "prefix_number": number,
            "ranking": ranking,
        }
        reply = self.http.request(method, f"/submit.php?{urlencode(query, quote_via=quote)}")
        assert reply.status_code == 200
        return reply.text

    def script_of_2016(self, first, ranker=lambda prefix: [0, 1, 2], steps=10**6, **names):
        """Play from the first prefix as a 2016 script does, and give the last reply."""
        reply = first if isinstance(first, str) else line_of(first)
        for number in range(1, steps + 1):
            ranking = " ".join(map(str, ranker([int(word) for word in reply.split()[1:]])))
            reply = self.submit(reply.removesuffix("\n"), number, ranking, **names)
            if reply.startswith("["):
                break
        return reply


def exchange(socket, position, ranking=(0, 1, 2)):
    socket.send(json.dumps({"position": position, "ranking": list(ranking)}))
    return json.loads(socket.recv(60))


def race(act, arguments):
    """Call ``act`` with each argument, all at the same moment."""
    ready = threading.Barrier(len(arguments))

    def run(argument):
        ready.wait()
        return act(argument)

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))
