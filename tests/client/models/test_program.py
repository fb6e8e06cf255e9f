import sys
from pathlib import Path

import psutil
import pytest

from spice_arena import ModelError, Sequences
from spice_arena.models import load_model, prepare
from tests.support.servers import wait_until

pytestmark = pytest.mark.usefixtures("home")

TRAIN = Sequences.of([[0, 1, 2], []], 3)


def program(source, **params):
    Path("my program.py").write_text(f"import os, subprocess, sys, time\n{source}")
    return load_model(f'cmd:"{sys.executable}" -S "my program.py"', params)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_program_gets_the_data_its_parameters_and_prefixes_but_no_token(monkeypatch):
    monkeypatch.setenv("SPICE_TOKEN", "secret")
    source = """
with open("seen", "w") as seen:
    names = ("ALPHABET_SIZE", "PARAM_DEPTH", "TOKEN")
    print(*(os.environ.get(f"SPICE_{name}") for name in names), file=seen)
    seen.write(open(os.environ["SPICE_TRAIN"]).read())
    for line in sys.stdin:
        seen.write(line)
        print(line.split()[0])
"""
    with prepare(program(source, depth=7), TRAIN) as ranker:
        assert ranker([2, 0]) == [2]
    assert Path("seen").read_text() == "3 7 None\n2 3\n3 0 1 2\n0\n0\n2 2 0\n"


@pytest.mark.parametrize("line", ["2 -1 0 1\r", "0.2 0 .5 3e-1", "scores 2 0 5 3", "0:2 -1:3 2:5"])
def test_a_line_is_a_ranking_scores_or_pairs(line):
    with prepare(program(f"for _ in sys.stdin: print({line!r})"), TRAIN) as ranker:
        assert ranker([1])[:3] == [2, -1, 0]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("input(); print(1); input()", "exited with status 0"),
        ("print('Training...'); input()", "printed 'Training...', which is not an answer"),
        ("print('1:2 1:3'); input()", "more than once"),
        ("while True: print(1)", "no prefix was waiting"),
    ],
)
def test_a_program_that_dies_or_chatters_is_reported(source, cause):
    with pytest.raises(ModelError, match=cause), prepare(program(source), TRAIN) as ranker:
        for _ in range(1000):
            ranker([1])


def test_a_program_that_hangs_is_stopped_with_what_it_started():
    source = """
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
with open("pids", "w") as pids: print(os.getpid(), child.pid, file=pids)
input(); print(1); time.sleep(60)
"""
    ranker = prepare(program(source, timeout=0.1, train_timeout=60), TRAIN)
    # A prefix too long for the pipe, which the program no longer reads.
    with pytest.raises(ModelError, match=r"no answer in 0.1 s.*flush.*timeout=SECONDS"):
        ranker([1] * 100_000)
    wait_until(lambda: all(is_gone(int(pid)) for pid in Path("pids").read_text().split()), 10)
