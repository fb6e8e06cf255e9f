import dataclasses
import io
import subprocess
import sys
import threading

import pytest

import spice_arena
from spice_arena import Arena, ModelError, RefusedError, Sequences, SpiceError
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.voiding import void_run
from spice_arena_server.teams.accounts import change_team
from tests.client.sample_models import Commonest, Watched, following
from tests.support.problems import expected_score, make_draft, served


def test_the_public_surface_is_small_and_whole():
    assert spice_arena.__all__ == [
        *("END", "Arena", "Evaluation", "FormatError", "ModelError", "Problem", "Program"),
        *("RefusedError", "Run", "Sequences", "SklearnModel", "SpiceError", "TorchModel"),
        *("UnreachableError", "evaluate", "load_sequences"),
    ]
    assert all(hasattr(spice_arena, name) for name in spice_arena.__all__)


def test_heavy_libraries_load_only_when_needed():
    script = """
import sys, spice_arena.cli
print(*{"numpy", "pydantic", "rich", "websockets"} & set(sys.modules))
from spice_arena import *
print(*{"torch", "scipy", "sklearn", "xgboost", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


@pytest.mark.parametrize("transport", ["auto", "websocket", "http"])
def test_each_transport_asks_once_per_prefix_and_gives_the_right_score(arena, draft, transport):
    model = Watched()
    run = Arena(transport=transport).play("p", model, name="é <b> & co")
    assert (run.name, run.finished, model.asked) == ("é <b> & co", True, served(draft))
    assert run.score == pytest.approx(expected_score(draft, following))
    assert arena.runs("p") == [run]


def test_a_problem_offers_its_training_data_alphabet_and_labels(arena, service):
    made = dataclasses.replace(make_draft("7"), labels=list("abcdef"))
    save_problems(service, [made])
    problem = arena.problem(7)
    assert (problem.train, problem.alphabet_size, problem.labels) == (made.train, 6, made.labels)


def test_training_data_is_fetched_only_when_needed_and_not_cached(arena, server, new_proxy, home):
    proxy = new_proxy(server)
    proxied = Arena(proxy.url)
    proxied.play("p", following)
    assert proxy.count("spice.train") == 0
    whole = proxied.problem("p").train
    assert proxied.problem("p").train == whole
    assert proxy.count("spice.train") == 1
    next((home / "cache" / "train").iterdir()).write_text("1 6\n0\n")
    assert proxied.problem("p").train == whole


def test_an_object_is_fitted_in_place_unless_told_not_to(arena, draft):
    model = Commonest()
    first = arena.play("p", model)
    again = arena.play("p", model, fit=False)
    assert model.counts.total() == len(draft.train.symbols)
    assert first.score == again.score == pytest.approx(expected_score(draft, model.predict))


def test_a_used_name_gets_a_number_so_that_answers_never_mix(arena, draft):
    with pytest.raises(ZeroDivisionError):
        arena.play("p", Watched(3, lambda: 1 / 0), name="m")
    runs = [arena.play("p", lambda prefix: [0], name="m") for _ in range(2)]
    assert [run.name for run in runs] == ["m (2)", "m (3)"]
    assert runs[0].score == pytest.approx(expected_score(draft, lambda prefix: [0]))
    assert arena.runs()[0].position == 3


def test_a_name_taken_during_training_gets_a_number_too(arena, team):
    class Slow(Commonest):
        def fit(self, train):
            super().fit(train)
            team.start(name="m")

    assert arena.play("p", Slow(), name="m").name == "m (2)"


def test_the_users_exception_is_raised_as_it_is_and_the_run_resumes(arena, draft):
    # An OSError of the model's must not be taken for one of the network's.
    def fail():
        raise ConnectionError("the model's own")

    arena.play("p", following, name="m")
    with pytest.raises(ConnectionError, match=r"name='m \(2\)', resume=True"):
        arena.play("p", Watched(4, fail), name="m")
    model = Watched()
    run = arena.play("p", model, name="m", resume=True)
    assert (run.name, model.asked) == ("m (2)", served(draft)[3:])
    assert run.score == pytest.approx(expected_score(draft, following))


def test_resuming_a_finished_run_gives_it_without_training(arena):
    run = arena.play("p", Commonest())
    model = Commonest()
    assert arena.play("p", model, resume=True) == run
    assert not model.counts


def test_a_bad_answer_is_never_sent(arena):
    with pytest.raises(ModelError, match="the end of a sequence is -1"):
        arena.play("p", lambda prefix: [6, 0])
    assert arena.runs()[0].position == 1


def test_a_refusal_in_mid_run_stops_that_run_alone(arena, service):
    save_problems(service, [make_draft("q", seed=1)])
    model = Watched(3, lambda: void_run(service, arena.runs("p")[0].id, "a test"))
    with pytest.raises(RefusedError, match="voided run") as refusal:
        arena.play_all(model, name="m")
    assert [arena.runs(problem)[0].state for problem in "pq"] == ["voided", "finished"]
    assert not hasattr(refusal.value, "__notes__")
    with pytest.raises(RefusedError, match="cannot be resumed"):
        arena.play("p", following, name="m", resume=True)


def test_problems_take_turns_on_the_callers_thread(arena, service, draft):
    other = make_draft("q", seed=1)
    save_problems(service, [other])
    calls = []

    def model(prefix):
        calls.append((threading.get_ident(), prefix))
        return following(prefix)

    runs = arena.play_all(model)
    alternating = [p for pair in zip(served(draft), served(other), strict=True) for p in pair]
    assert calls == [(threading.get_ident(), prefix) for prefix in alternating]
    assert [run.score for run in runs] == pytest.approx(
        [expected_score(made, following) for made in (draft, other)]
    )


@pytest.mark.parametrize("at_once", [1, 16])
def test_each_problem_gets_its_own_fitted_copy(arena, service, draft, at_once):
    other = make_draft("q", alphabet_size=40, seed=1)
    save_problems(service, [other])
    runs = arena.play_all(Commonest(), at_once=at_once)
    for run, made in zip(runs, (draft, other), strict=True):
        alone = Commonest()
        alone.fit(made.train)
        assert run.score == pytest.approx(expected_score(made, alone.predict))


def test_a_problem_without_training_data_is_for_plain_functions_only(arena, service, capsys):
    save_problems(service, [dataclasses.replace(make_draft("q", seed=1), train=None)])
    assert [run.problem for run in arena.play_all("trigram")] == ["p"]
    assert "problem q has no training file" in capsys.readouterr().err
    with pytest.raises(SpiceError, match="no training file"):
        arena.play("q", "trigram")
    assert arena.play("q", following, private=True, yes=True).finished


@pytest.mark.parametrize(
    ("breaks", "kind"),
    [
        (lambda prefix: not prefix, "the empty prefix"),
        (lambda prefix: len(prefix) > 50, "a long prefix"),
        (lambda prefix: 5 in prefix, "symbol 5, which the training data never shows"),
    ],
)
def test_a_failed_rehearsal_costs_no_private_attempt(arena, service, breaks, kind):
    train = Sequences.of([[0, 1, 2, 3, 4] * 9], 6)
    save_problems(service, [dataclasses.replace(make_draft("q", seed=1), train=train)])
    with pytest.raises(ZeroDivisionError, match=f"rehearsal failed on {kind}"):
        arena.play("q", lambda prefix: [1 // (not breaks(prefix))], private=True, yes=True)
    assert arena.runs() == []


@pytest.mark.parametrize(("typed", "cause"), [("\n", "not confirmed"), ("", "pass yes=True")])
def test_a_private_run_starts_only_on_a_yes(arena, monkeypatch, typed, cause):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    with pytest.raises(SpiceError, match=cause):
        arena.play("p", following, private=True)
    assert arena.runs() == []


def test_an_open_private_run_carries_on_and_then_locks_the_problem(arena, team, draft, capsys):
    team.play(team.start(split="private"), following, steps=2)
    model = Watched()
    run = arena.play("p", model, private=True, yes=True)
    assert (run.finished, run.score) == (True, None)
    assert [p for p in served(draft, "private") if p in model.asked[-4:]] == model.asked[-4:]
    assert "its 2 answers stand" in capsys.readouterr().err
    untrained = Commonest()
    with pytest.raises(RefusedError, match="locked"):
        arena.play("p", untrained)
    assert not untrained.counts


def test_a_team_that_awaits_approval_hears_so_before_training(arena, service):
    change_team(service, "Otters", approved=False)
    untrained = Commonest()
    with pytest.raises(RefusedError, match="approve"):
        arena.play("p", untrained, private=True, yes=True)
    assert not untrained.counts
