import json
from pathlib import Path

import pytest

from tests.support.season import add_problems, add_teams, finish_run


@pytest.fixture
def runs(service):
    add_problems(service, 1, size=40)
    add_teams(service, ["Otters", "Herons"])
    return [
        finish_run(service, "Herons", "1", skill=1),
        finish_run(service, "Herons", "1", "private", skill=0.5),
        finish_run(service, "Otters", "1", "private", skill=1),
    ]


def test_runs_are_listed_without_secret_scores_until_the_reveal(command, runs):
    def scores(*options):
        return [run["score"] for run in command("runs", "list", "--json", *options).json()]

    assert scores() == [None, None, 1]
    command("reveal", "--yes")
    assert scores("--team", "herons", "--split", "private") == [runs[1].score]
    assert scores("--state", "open") == []


def test_voiding_warns_asks_and_is_logged(command, runs):
    void = "runs", "void", runs[2].id, "--reason", "wrong file"
    assert "seen 40 of the 40 private prefixes" in command(*void, status=1).err
    command(*void, typed="y\n")
    assert "void already" in command(*void, "--yes", status=1).err
    assert [p["team"] for p in command("results", "show", "--json").json()] == ["Herons"]
    last = command("audit", "--json").json()[0]
    assert (last["actor"], last["act"]) == ("command line", "run voided")
    assert last["detail"] == "wrong file"


def test_the_reveal_lists_unfinished_runs_and_asks(command, service, draft, team):
    team.play(team.start(split="private"), steps=2)
    assert "Otters on problem p, 2 of 6" in command("reveal", typed="n\n", status=1).err
    assert service.current().revealed_at is None
    command("reveal", typed="y\n")
    assert "already" in command("reveal").out


def test_the_unveiling_goes_from_last_to_first_and_reveals_nothing(command, service, runs):
    lines = command("results", "show", "--unveil", typed="\n\n").out.splitlines()
    assert lines == [f"2. Herons, with {runs[1].score:.4f}", "1. Otters, with 1.0000"]
    assert service.current().revealed_at is None


def test_the_best_two_runs_are_compared(command, runs):
    assert f"Otters minus Herons: +{1 - runs[1].score:.4f}" in command("results", "compare", 1).out
    found = command("results", "compare", 1, "--first", runs[1].id, "--json").json()
    assert (found["first"]["team"], found["wins"][0]) == ("Herons", 0)


def test_the_files_ending_chooses_the_export(command, runs):
    assert "not revealed yet" in command("results", "export", "m.csv").err
    assert Path("m.csv").read_text("utf-8").splitlines()[1].startswith("1,Otters,1.0000000000,")
    command("results", "export", "m.json", "--by", "student")
    assert len(json.loads(Path("m.json").read_bytes())["students"]) == 2
    assert "must end in" in command("results", "export", "m.txt", status=1).err


def test_a_baseline_plays_each_problem_once(command, draft):
    for played in (["p"], []):
        assert command("baseline", "trigram", "--json").json()[0]["played"] == played
    assert [run["baseline"] for run in command("runs", "list", "--json").json()] == [True, True]
    assert "trigram" in command("baseline", "cmd:echo", status=1).err


@pytest.mark.parametrize("words", ["results export m.csv", "host-token", "reveal --yes", "audit"])
def test_a_mistyped_folder_is_not_taken_for_an_empty_competition(command, words):
    assert "no competition in typo" in command(*words.split(), "--data", "typo", status=1).err
    assert not Path("typo").exists()


def test_the_shake_up_counts_public_runs(command, runs):
    placings = command("results", "show", "--json").json()
    assert [(p["team"], p["public_runs"]) for p in placings] == [("Otters", 0), ("Herons", 1)]
