import numpy as np
import pytest

from spice_arena.errors import ModelError
from spice_arena.models import fit_built_in, load_model
from spice_arena.players.combination import Combination
from tests.client.players.samples import cycles, fitted


def test_comb1_is_the_mean_of_ngrams_and_spectral():
    train = cycles()
    parts = [fitted(name, train)([3, 4, 0]) for name in ("ngrams", "spectral")]
    assert fitted("comb1", train)([3, 4, 0]) == pytest.approx(np.mean(parts, axis=0))


def test_any_models_combine_by_their_weights_whatever_the_scale_of_their_scores():
    class Counting:
        def fit(self, train):
            self.scores = [float(len(train)), 0.0, 0.0, 0.0]

        def predict(self, prefix):
            return self.scores

    parts = [Counting, lambda prefix: {-1: 30, 1: 10}, ("ngrams", {"order": 3})]
    player = fitted("combination", [[2], [2]], parts=parts, weights=[1, 2, 1])
    assert player([]) == pytest.approx(np.array([1, 0.5, 1, 1.5]) / 4)


def test_a_part_that_was_fitted_alone_is_not_fitted_again(home):
    alone = fit_built_in("kneser-ney", {}, cycles())
    player = fitted("combination", cycles(), parts="kneser-ney + trigram")
    assert [fit.seconds for fit in player.reused] == [alone.seconds]


def test_the_seed_reaches_the_parts():
    player = fitted("combination", cycles(), parts="random", seed=4)
    assert player([]) == pytest.approx(fitted("random", cycles(), seed=4)([]))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([0, 1, 2, -1], "rankings cannot be added"),
        ([0.5, 0.5], "must be 4 floats"),
        ([-1.0, -2.0, -0.5, -3.0], "not logits"),
        ([0.1, np.nan, 0.1, 0.1], "NaN"),
        ({3: 1.0}, "the end of a sequence is -1"),
    ],
)
def test_a_part_that_gives_no_probabilities_is_named(answer, message):
    player = fitted("combination", [[0]], parts=["trigram", lambda prefix: answer])
    with pytest.raises(ModelError, match=f"part 2 .*{message}"):
        player([])


def test_wrong_parts_weights_and_settings_are_refused_before_any_training():
    with pytest.raises(ModelError, match="no player 'trigam'"):
        Combination("ngrams+trigam")
    with pytest.raises(ModelError, match="weights must be 2 numbers above 0"):
        Combination("ngrams+trigram", [1, -1])
    with pytest.raises(ModelError, match="a mapping of settings for each of ngrams and spectral"):
        load_model("comb1", {"rank": 3})
