import os
import re
import subprocess

import pytest

from spice_arena.errors import SpiceError
from spice_arena_server.recipes.demo import set_up_demo
from tests.support.demo import fetch, running_demo


def test_the_demos_line_plays_and_a_second_start_keeps_everything(tmp_path):
    with running_demo(tmp_path) as first:
        token = re.search(r"has the token (\w+)", first)[1]
        line = re.search(r"^    (.+)", first, re.M)[1]
        unactivated = os.environ | {"PATH": os.defpath}
        subprocess.run(line, shell=True, check=True, env=unactivated, capture_output=True)
        problems = fetch(first, "/api/v1/problems", token).json()
    with running_demo(tmp_path) as second:
        assert re.sub(r":\d+", "", second) == re.sub(r":\d+", "", first)
        assert fetch(second, "/api/v1/problems", token).json() == problems
        [run] = fetch(second, "/api/v1/runs", token).json()
        board = fetch(second, "/api/v1/leaderboard", token).json()["standings"]
    scores = {line["team"]: line["scores"] for line in board}
    assert scores["Otters"] == {"1": run["score"]} == {"1": scores["trigram"]["1"]}
    assert all(scores["trigram"][p["id"]] > scores["random"][p["id"]] for p in problems)
    assert [path.name for path in tmp_path.iterdir()] == ["spice-demo"]


def test_the_demo_leaves_a_real_competition_alone(service, draft, tmp_path):
    before = service.current()
    with pytest.raises(SpiceError, match="not the demo"):
        set_up_demo(service, tmp_path)
    assert service.current() == before
