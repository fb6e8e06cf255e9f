import json
import os
import shlex
import signal
import stat
import sys
from pathlib import Path

import pytest

from spice_arena import load_sequences
from spice_arena_server.problems.store import save_problems
from tests.client.sample_models import FILE, following
from tests.support.problems import expected_score, make_draft, served
from tests.support.servers import wait_until
from tests.support.teams import line_of

FOLLOWING = f"{FILE}:following"
# Stops before its fourth answer, says so with a file, and goes on once that file is removed.
PAUSING = """
import os, pathlib, time
os.write(1, b"a compiled library prints\\n")
calls = 0
def model(prefix):
    global calls
    calls += 1
    if calls == 4:
        flag = pathlib.Path("paused")
        flag.touch()
        while flag.exists():
            time.sleep(0.01)
    return [(prefix[-1] + 1) % 6, (prefix[-1] + 2) % 6, -1]
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def test_a_saved_login_serves_every_command(spice, draft, team):
    assert "spice login" in spice("runs").err
    assert "as Otters" in spice("login", team.url, typed=f" {team.token}\n").out
    assert json.loads(spice("problems", "--json").out)[0]["alphabet_size"] == 6
    assert spice("problems").out.splitlines()[2].split()[:5] == ["p", "6", "200", "6", "6"]

    [run] = json.loads(spice("play", "p", "--model", FOLLOWING, "--json").out)
    score = expected_score(draft, following)
    assert (run["name"], run["score"]) == ("sample_models.py:following", pytest.approx(score))
    assert json.loads(spice("runs", "--json").out) == [run]
    assert f"{score:.10f}" in spice("runs", "p").out
    assert spice("board").out.splitlines()[2].split()[:3] == ["1", "Otters", f"{score:.4f}"]
    assert json.loads(spice("board", "--json").out)["standings"][0]["team"] == "Otters"

    spice("logout")
    assert "needs your team's token" in spice("runs", "--server", team.url).err


def test_a_wrong_token_is_not_saved(spice, server, home):
    result = spice("login", server.url, "--token", "wrong")
    assert (result.code, result.out) == (1, "")
    assert "token" in result.err
    assert not (home / "config").exists()


@posix_only
def test_the_saved_login_is_private_to_its_owner(spice, team, home):
    spice("login", "--server", team.url, "--token", team.token)
    saved = [home / "config", *(home / "config").iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in saved] == [0o700, 0o600]


def test_a_saved_token_never_goes_to_another_server(spice, team, server, new_proxy, monkeypatch):
    spice("login", team.url, "--token", team.token)
    other = new_proxy(server)
    assert spice("runs", "--server", other.url).code == 1
    assert spice("--server", other.url, "runs").code == 1
    monkeypatch.setenv("SPICE_SERVER", other.url)
    assert spice("runs").code == 1
    assert (other.count("GET"), other.count(team.token)) == (3, 0)
    assert spice("runs", "--server", f"{team.url}/").code == 0


def test_download_saves_the_2016_files(spice, arena, draft):
    assert len(spice("download", "all", "--to", "data").out.splitlines()) == 3
    assert load_sequences("data/p.spice.train") == draft.train
    first = line_of(served(draft, "private")[0])
    assert Path("data/p.spice.private.test").read_text() == f"{first}\n"


def test_json_output_is_free_of_what_the_model_prints(spice, arena, service):
    save_problems(service, [make_draft("q", seed=1)])
    Path("noisy.py").write_text(
        "def model(prefix, first=0):\n    print('thinking')\n    return [first]\n"
    )
    result = spice("play", "all", "-m", "noisy.py:model", "-p", "first=2", "--json")
    assert [(run["problem"], run["name"]) for run in json.loads(result.out)] == [
        (problem, "noisy.py:model first=2") for problem in "pq"
    ]
    assert "thinking" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nine", "-m", "trigram"], "no problem 'nine'; the server has p"),
        (["p", "-m", "trigam"], "no player 'trigam'"),
        (["p", "-m", "trigram", "-p", "depth=2"], "no parameter 'depth'"),
        (["p", "-m", "trigram", "--name", "x" * 101], "1 to 100 printable"),
        (["p", "-m", "cmd:no-such-program"], "cannot start the program"),
        (["p", "-m", "trigram", "--token", "a\nb"], "not a token"),
    ],
)
def test_a_mistake_is_one_line_and_starts_no_run(spice, arena, arguments, cause):
    result = spice("play", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err
    assert arena.runs() == []


@pytest.mark.parametrize("error", ["KeyError", "FileNotFoundError", "EOFError"])
def test_a_models_exception_shows_its_own_traceback_and_how_to_resume(spice, arena, error):
    Path("mine.py").write_text(f"def model(prefix):\n    raise {error}('oops')\n")
    result = spice("play", "p", "-m", "mine.py:model", "--name", "m")
    assert result.code == 1
    assert result.err.count("File ") == 1
    assert 'mine.py", line 2, in model' in result.err
    assert result.err.endswith("  spice play p -m mine.py:model --name m --resume\n")


def test_a_model_that_exits_does_not_look_like_success(spice, arena):
    Path("mine.py").write_text("import sys\nmodel = lambda prefix: sys.exit(0)")
    result = spice("play", "p", "-m", "mine.py:model")
    assert (result.code, "sys.exit(0)" in result.err, "--resume" in result.err) == (1, True, True)


def test_the_advice_to_resume_never_holds_the_token(spice, arena, team):
    Path("mine.py").write_text("model = lambda prefix: 1 / 0")
    result = spice("play", "p", "-m", "mine.py:model", "--token", team.token)
    assert "--resume" in result.err
    assert team.token not in result.err


def test_a_private_run_is_rehearsed_and_needs_a_yes(spice, arena):
    command = ("play", "all", "-m", "trigram", "--private")
    assert "add --yes" in spice(*command).err
    assert spice(*command, typed="no\n").code == 1
    assert arena.runs() == []
    result = spice(*command, typed="y\n")
    assert result.err.index("passed a rehearsal") < result.err.index("[y/N]")
    assert result.out.split()[-2:] == ["finished", "secret"]
    again = spice(*command, "--yes")
    assert (again.code, "is locked" in again.err) == (1, True)


@posix_only
def test_ctrl_c_prints_a_command_that_resumes(spice, spice_process, arena, draft):
    Path("pausing.py").write_text(PAUSING)
    arena.play("p", lambda prefix: [0], name="my run")
    process = spice_process(
        *("play", "p", "-m", "pausing.py:model", "--name", "my run", "--json"),
    )
    wait_until(Path("paused").exists)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, out, "Traceback" in err) == (130, "", False)

    resumed = spice(*shlex.split(err.splitlines()[-1])[1:])
    assert "resuming 'my run (2)' at prefix 4" in resumed.err
    assert json.loads(resumed.out)[0]["score"] == pytest.approx(expected_score(draft, following))


def test_play_finishes_with_the_right_score_after_the_server_is_killed(
    spice_process, draft, start_process, new_team
):
    server = start_process()
    team = new_team(server)
    Path("pausing.py").write_text(PAUSING)
    process = spice_process(
        *("play", "p", "-m", "pausing.py:model", "--json"),
        *("--server", server.url, "--token", team.token),
    )
    wait_until(Path("paused").exists)
    server.kill()
    Path("paused").unlink()
    assert any("Waiting up to 600 s" in line for line in process.stderr)
    server.start()
    [run] = json.loads(process.communicate()[0])
    assert run["score"] == pytest.approx(expected_score(draft, following))
    assert [stored["id"] for stored in team.runs()] == [run["id"]]


@posix_only
def test_a_terminal_gets_a_bar_while_the_pipe_gets_only_json(spice_process, arena):
    Path("pausing.py").write_text(PAUSING)
    screen, terminal = os.openpty()
    command = ("play", "p", "-m", "pausing.py:model", "--json")
    process = spice_process(*command, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as drawn:
        shown = b""
        while b"/6" not in shown:
            shown += drawn.read(4096)
        wait_until(Path("paused").exists)
        Path("paused").unlink()
        assert json.loads(process.communicate()[0])[0]["finished"]
    assert b"Problem p" in shown
