"""`spice bench`, with real worker processes."""

import json
import shutil
import signal
import sys
import time

import pytest

from spice_arena.bench.workers import THREAD_LIMITS
from spice_arena.formats import write_targets
from tests.support.problems import expected_score, make_draft

MODELS = """
import os, random, time
from pathlib import Path

def step(prefix, by=1):
    print("chatter")
    return [(prefix[-1] + by) % 6]

def seeded(prefix, seed=0):
    return [seed]

def threads(prefix):
    return [int(os.environ["MKL_NUM_THREADS"])]

def dice(prefix):
    return [random.randrange(6)]

def broken(prefix):
    return [1 // 0]

def vanishes(prefix):
    os._exit(9)

def meets(prefix):
    Path(f"{os.getpid()}.pid").touch()
    while len(list(Path().glob("*.pid"))) < 2 or Path("wait").exists():
        time.sleep(0.01)
    return [0]
"""


@pytest.fixture(autouse=True)
def models(home):
    (home / "m.py").write_text(MODELS)


def step(by):
    return lambda prefix: [(prefix[-1] + by) % 6]


def test_each_model_is_scored_on_each_problem_and_only_json_is_printed(spice_process, drafts):
    arguments = "-m", "m.py:step", "-m", "m.py:step[by=2]", "--json"
    out, err = spice_process("bench", "data", *arguments).communicate()
    assert [(each["model"], each["problem"], each["score"]) for each in json.loads(out)] == [
        (model, name, pytest.approx(expected_score(drafts[name], step(by))))
        for model, by in (("m.py:step", 1), ("m.py:step[by=2]", 2))
        for name in "ab"
    ]
    assert "chatter" in err


def test_problems_without_the_split_are_left_out_and_named(spice, drafts):
    result = spice("bench", "data", "-m", "m.py:step", "--split", "private")
    assert "no private test set: problem b" in result.err
    assert f"{expected_score(drafts['a'], step(1), 'private'):.4f}" in result.out


def test_seeds_reach_a_model_that_takes_one_and_the_generators_of_any_other(bench, drafts):
    seeded, dice = bench(
        "-m", "m.py:seeded", "-m", "m.py:dice", "--seeds", "2,5", "--problems", "a"
    )
    scores = [expected_score(drafts["a"], lambda prefix, seed=seed: [seed]) for seed in (2, 5)]
    assert seeded["seed_scores"] == pytest.approx(scores)
    assert seeded["score"] == pytest.approx(sum(scores) / 2)
    [again] = bench("-m", "m.py:dice", "--seeds", "5,", "--problems", "a")
    assert dice["seed_scores"][0] != dice["seed_scores"][1] == again["score"]


def test_a_built_in_result_is_reused_until_the_data_changes(bench, home):
    first = bench("-m", "trigram", "--problems", "a")
    assert bench("-m", "trigram", "--problems", "a") == first
    targets = make_draft(size=20, seed=7).test_sets["public"].targets
    (home / "data" / "a.spice.target.public").write_bytes(write_targets(targets))
    [changed] = bench("-m", "trigram", "--problems", "a")
    assert changed["score"] != first[0]["score"]
    assert (changed["reused_fit"], changed["train_seconds"]) == (True, first[0]["train_seconds"])


def test_a_damaged_saved_result_is_measured_again(bench, home):
    [first] = bench("-m", "trigram", "--problems", "a")
    [saved] = (home / "cache" / "bench").iterdir()
    saved.write_bytes(saved.read_bytes()[:50])
    assert bench("-m", "trigram", "--problems", "a")[0]["score"] == first["score"]


def test_the_users_own_results_are_reused_only_on_request(bench, home):
    arguments = "-m", "m.py:step", "--problems", "a"
    first = bench(*arguments)
    (home / "m.py").write_text(MODELS.replace("by=1", "by=3"))
    assert bench(*arguments, "--resume") == first
    assert bench(*arguments)[0]["score"] != first[0]["score"]


def test_a_failing_model_shows_its_traceback_once_and_the_others_are_saved(spice, drafts):
    failed = spice("bench", "data", "-m", "m.py:broken", "-m", "trigram", "--json")
    assert failed.code == 1
    assert [each["model"] for each in json.loads(failed.out)] == ["trigram", "trigram"]
    assert failed.err.count("return [1 // 0]") == 1
    assert "workers.py" not in failed.err
    assert "saved so far: 2. Add --resume" in failed.err
    assert "2 of 2 results were saved" in spice("bench", "data", "-m", "trigram").err


def test_a_process_that_dies_is_reported(spice, drafts):
    result = spice("bench", "data", "-m", "m.py:vanishes", "--problems", "a")
    assert result.code == 1
    assert "m.py:vanishes on problem a: its process ended with status 9" in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_jobs_run_side_by_side_and_end_with_the_command(spice_process, drafts, home, name):
    (home / "wait").touch()
    process = spice_process("bench", "data", "-m", "m.py:meets", "--jobs", "2")
    while len(list(home.glob("*.pid"))) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(getattr(signal, name))
    # The workers hold the command's standard error, so it closes only when they have gone.
    assert "Traceback" not in process.communicate(timeout=60)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--problems", "a,z"], "no problem z; it has a, b"),
        (["--problems", "b", "--split", "private"], "problem b has no private test set"),
        (["-m", "trigam"], "no player 'trigam'"),
        (["-m", "ngrams[order=9, lowest=0]"], "lowest must be a whole number"),
        (["--seeds", "0"], "--seeds takes a count"),
        (["--seeds", "x"], "--seeds takes a count"),
        (["--seeds", "2", "-p", "seed=1"], "not both"),
        (["--out", "m.py"], "m.py"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_trained(spice, drafts, home, arguments, message):
    result = spice("bench", "data", "-m", "trigram", *arguments)
    assert (result.code, result.out) == (1, "")
    assert message in result.err
    assert not (home / "cache").exists()


def test_published_figures_follow_the_data_and_not_the_id(bench, archive, home):
    for file in archive.rglob("4.spice.*"):
        shutil.copyfile(file, home / "data" / file.name.replace("4", "verbs"))
    for file in (home / "data").glob("a.*"):
        file.rename(file.with_name("4" + file.name[1:]))
    other, verbs = bench("-m", "trigram", "--problems", "4,verbs")
    assert (other["published"], other["best_published"]) == (None, None)
    assert (verbs["published"], verbs["best_published"]) == (round(verbs["score"], 6), 0.634)


def test_the_users_limit_on_threads_holds_for_every_library(bench, monkeypatch):
    for name in THREAD_LIMITS:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    [limited] = bench("-m", "m.py:threads", "--problems", "a")
    [five] = bench("-m", "m.py:seeded[seed=5]", "--problems", "a")
    assert limited["score"] == five["score"]
