import numpy as np
import pytest

from spice_arena.errors import SpiceError
from spice_arena.formats import write_sequences, write_targets
from spice_arena_server.problems.generating import generate
from spice_arena_server.problems.making import parse_options
from spice_arena_server.problems.options import GENERATORS
from spice_arena_server.problems.sources.reading import Workshop


@pytest.fixture
def make(tmp_path):
    """Generate a small problem. ALERGIA learns from numbers written out, which is quick."""
    (tmp_path / "numbers.txt").write_text("\n".join(str(n * n) for n in range(400)))

    def made(kind, **options):
        usual = {"id": "a", "train": 200, "test": 50}
        usual |= {"source": "numbers.txt"} if kind == "alergia" else {}
        return generate(parse_options(kind, usual | options), Workshop(tmp_path))

    return made


def files_of(draft):
    tests = draft.test_sets.values()
    written = [write_sequences(test.prefixes) + write_targets(test.targets) for test in tests]
    return [write_sequences(draft.train), *written]


@pytest.mark.parametrize("kind", GENERATORS)
def test_with_no_options_the_trigram_is_clearly_above_random_and_below_one(kind, public_score):
    draft = generate(parse_options(kind, {"id": "a", "seed": 1}), Workshop())
    assert public_score("random", draft) + 0.2 < public_score("trigram", draft) < 0.92


@pytest.mark.parametrize("kind", GENERATORS)
def test_the_same_seed_gives_the_same_bytes_and_no_seed_a_new_problem(kind, make):
    first, second = make(kind), make(kind)
    assert all(a != b for a, b in zip(files_of(first), files_of(second), strict=True))
    assert int(first.origin["seed"]).bit_length() > 90
    assert files_of(make(kind, seed=int(first.origin["seed"]))) == files_of(first)


@pytest.mark.parametrize("kind", GENERATORS)
def test_sizes_and_typical_length_are_as_asked(kind, make):
    draft = make(kind, train=4000, test=70, length=12, alphabet=6, seed=2)
    assert (len(draft.train), draft.alphabet_size) == (4000, 6)
    assert [len(test.prefixes) for test in draft.test_sets.values()] == [70, 70]
    assert draft.train.lengths.mean() == pytest.approx(12, rel=0.07)


@pytest.mark.parametrize("kind", ["rotating-hmm", "pautomac", "reactive", "protein-family"])
def test_an_alphabet_of_7000_is_really_used_and_targets_stay_whole(kind, make):
    draft = make(kind, alphabet=7000, train=5000, seed=0)
    targets = draft.test_sets["private"].targets
    assert len(np.unique(draft.train.symbols)) > 3500
    np.testing.assert_allclose(np.bincount(targets.rows, targets.probabilities), 1)


def test_very_wide_targets_make_the_usual_test_set_smaller_and_say_so(make):
    wide = {"alphabet": 7000, "states": 1, "symbol_sparsity": 1, "length": 3}
    draft = make("pautomac", **wide, test=None)
    assert len(draft.test_sets["public"].prefixes) == 4_000_000 // 7001
    assert "a test set has 571 prefixes" in draft.notes[0]


def test_alergia_can_make_sequences_shorter_than_any_in_its_source(make, tmp_path):
    (tmp_path / "long.txt").write_text("abcdefgh\n" * 100)
    draft = make("alergia", source="long.txt", length=3, train=4000, seed=0)
    assert draft.train.lengths.mean() == pytest.approx(3, rel=0.07)


def test_the_two_first_prefixes_always_differ(make):
    for seed in range(40):
        tests = make("rotating-hmm", alphabet=2, length=1, test=20, seed=seed).test_sets
        assert tests["public"].prefixes[-1] != tests["private"].prefixes[-1]


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("markov", {}, "no kind 'markov'; the kinds are rotating-hmm, pautomac"),
        ("reactive", {"alpha": 0.1}, "reactive has no option alpha; it takes .*inputs"),
        ("reactive", {"inputs": 20}, "20 inputs leave no output"),
        ("pautomac", {"symbol_sparsity": 2}, "symbol-sparsity cannot be 2"),
        ("pautomac", {"length": float("nan")}, "length cannot be nan"),
        ("pautomac", {"seed": -1}, "seed cannot be -1"),
        ("pautomac", {"train": 10**7, "length": 1000}, "over 200,000,000 symbols"),
        ("pautomac", {"states": 2000, "transition_sparsity": 1}, "32,000,000 transitions"),
        ("alergia", {"source": "absent"}, "no file or problem absent"),
    ],
)
def test_options_that_cannot_work_are_refused_by_name(kind, options, message, make):
    with pytest.raises(SpiceError, match=message):
        make(kind, **options)
