import json
from pathlib import Path

import pytest

from spice_arena import Sequences, SpiceError, evaluate, published
from tests.client.sample_models import FILE


def predict_and_score(spice, archive, problem, model, split="public"):
    files = (f"train/{problem}.spice.train", f"prefixes/{problem}.spice.prefix.{split}")
    Path("rankings").write_text(spice("predict", *(archive / f for f in files), "-m", model).out)
    return spice("score", "rankings", archive / f"targets/{problem}.spice.target.{split}")


def test_the_constant_ranking_scores_as_the_2016_server_printed(spice, archive):
    Path("constant.py").write_text("model = lambda prefix: [3, 0, 1, 2]")
    result = predict_and_score(spice, archive, 0, "constant.py:model")
    assert float(result.out) == pytest.approx(0.8506415521, abs=5e-11)


def test_the_trigram_scores_as_published_despite_the_surplus_target(spice, archive):
    result = predict_and_score(spice, archive, 4, "trigram")
    wanted = published.columns()["trigram_public"].scores["4"]
    assert float(result.out) == pytest.approx(wanted, abs=5e-7)
    assert "surplus" in result.err
    private = predict_and_score(spice, archive, 4, "trigram", "private")
    assert float(private.out) == pytest.approx(0.527960, abs=5e-7)


def test_predict_prints_rankings_alone_in_the_files_order(spice):
    Path("train").write_text("2 6\n2 4 4\n1 5\n")
    Path("prefixes").write_text("3 6\n1 0\n0\n2 1 4\n")
    command = ("predict", "train", "prefixes", "-m")
    assert spice(*command, f"{FILE}:following").out == "1 2 -1\n1 2 -1\n5 0 -1\n"
    fitted = spice(*command, f"{FILE}:Commonest", "-p", "top=1", "--json")
    assert (json.loads(fitted.out), fitted.err) == ([[4]] * 3, "fitting\n")


def test_predict_refuses_the_files_of_two_problems(spice):
    Path("train").write_text("1 6\n1 5\n")
    Path("prefixes").write_text("1 4\n1 0\n")
    assert "two files of one problem" in spice("predict", "train", "prefixes", "-m", "random").err


def test_score_prints_the_score_alone_and_wants_matching_counts(spice):
    Path("targets").write_text("1.0 2 1.0\n1.0 -1 1.0\n")
    Path("rankings").write_text("2 0\n0 1 -1\n")
    assert spice("score", "rankings", "targets") == (0, "0.75000000000000\n", "")
    Path("rankings").write_text("2 0\n")
    assert "2 targets for 1 rankings" in spice("score", "rankings", "targets").err
    assert "cannot read missing" in spice("score", "missing", "targets").err


class Memoriser:
    """Knows the rest of any training sequence from its first symbol, and nothing else."""

    def fit(self, train):
        self.known = {sequence[0]: [*sequence, -1] for sequence in train}

    def __call__(self, prefix):
        known = self.known.get(prefix[0]) if prefix else None
        return [known[len(prefix)]] if known else [100]


def test_evaluate_scores_on_sequences_that_the_model_never_saw():
    train = Sequences.of([[symbol] * 5 for symbol in range(100)], 101)
    model = Memoriser()
    result = evaluate(model, train, held_out=0.25)
    assert (result.score, result.prefixes, len(model.known)) == (0, 25, 75)


def test_evaluate_is_seeded_and_gives_an_oracle_full_marks():
    train = Sequences.of([[0, 1, 2]] * 300, 3)
    assert evaluate(lambda prefix: [[0, 1, 2, -1][len(prefix)]], train).score == 1
    first, again, other = (evaluate(lambda prefix: [0, 1], train, seed=s) for s in (1, 1, 2))
    assert first == again != other
    assert 0 < first.margin < first.score < 1


def test_evaluate_says_what_it_needs():
    with pytest.raises(SpiceError, match=r"Sequences\.of"):
        evaluate("trigram", [[0, 1], [1]])
    with pytest.raises(SpiceError, match="between 0 and 1"):
        evaluate("trigram", Sequences.of([[0], [0]], 1), held_out=10)
