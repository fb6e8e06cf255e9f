from collections import Counter

import numpy as np
import pytest
from scipy import stats

from spice_arena import published
from spice_arena.errors import SpiceError
from spice_arena_server.problems.building import build
from spice_arena_server.problems.options import BuildOptions
from spice_arena_server.problems.sources.reading import Workshop


@pytest.fixture
def built(tmp_path):
    def make(lines, **options):
        (tmp_path / "data.txt").write_text("\n".join(lines), encoding="utf-8")
        values = {"id": "a", "source": "data.txt", "seed": 0} | options
        return build(BuildOptions(**values), Workshop(tmp_path))

    return make


def spelt(draft, sequences):
    return ["".join(draft.labels[symbol] for symbol in row) for row in sequences]


def test_each_prefix_has_a_sequence_of_its_own_and_the_true_next_symbol(built):
    # Every word names its line and its place, so any one of them tells where it came from.
    lines = [" ".join(f"{line}:{place}" for place in range(3)) for line in range(1000)]
    draft = built(lines, symbols="words")
    used = [draft.labels[row[0]] for row in draft.train]
    for test in draft.test_sets.values():
        for prefix, target in zip(test.prefixes, test.targets.symbols, strict=True):
            words = [draft.labels[symbol] for symbol in [*prefix, target] if symbol != -1]
            assert words == lines[int(words[0].split(":")[0])].split()[: len(prefix) + 1]
            assert (target == -1) == (len(prefix) == 3)
            used.append(words[0])
    assert (len(draft.train), len(used), len(set(used))) == (800, 1000, 1000)


def test_cuts_are_uniform_over_the_start_the_end_and_all_between(built):
    draft = built([f"{n:04}" for n in range(5000)], test=2000)
    cuts = Counter(np.concatenate([test.prefixes.lengths for test in draft.test_sets.values()]))
    assert sorted(cuts) == [0, 1, 2, 3, 4]
    assert stats.chisquare(list(cuts.values())).pvalue > 0.001


def test_the_two_first_prefixes_differ_even_where_nearly_all_are_alike(built):
    for seed in range(30):
        tests = built(["a"] * 19 + ["b"], seed=seed).test_sets
        assert tests["public"].prefixes[-1] != tests["private"].prefixes[-1]


def test_duplicates_of_training_sequences_are_counted_and_can_be_dropped(built):
    lines = ["same"] * 300 + [str(n) for n in range(700)]
    kept, dropped = built(lines), built(lines, drop_duplicates=True)
    held_out = 300 - spelt(kept, kept.train).count("same")
    assert f"{held_out} of the 200 test sequences are duplicates" in kept.notes[1]
    assert "--drop-duplicates" in kept.notes[1]
    left = [p for test in dropped.test_sets.values() for p in spelt(dropped, test.prefixes)]
    assert len(left) == 200 - held_out
    assert not any(prefix.startswith("s") for prefix in left)


def test_hiding_labels_shuffles_the_numbering_and_keeps_the_sequences(built):
    lines = [f"{n} quick brown foxes" for n in range(100)]
    shown, hidden = built(lines), built(lines, hide_labels=True)
    assert (shown.labels_hidden, hidden.labels_hidden) == (False, True)
    assert shown.labels == sorted(hidden.labels) != hidden.labels
    assert set(spelt(hidden, hidden.train)) < set(lines)
    assert "text" in shown.description
    assert "text" not in hidden.description
    assert built(lines, shuffle=True).labels != shown.labels


def test_rare_symbols_fold_into_one_to_fit_the_alphabet(built):
    draft = built([f"to be {n}" for n in range(50)], symbols="words", alphabet=3)
    assert draft.labels == ["be", "to", "<other>"]
    assert draft.train[0] == [1, 0, 2]


def test_the_same_seed_gives_the_same_problem_and_another_seed_another(built):
    lines = [str(n) for n in range(200)]
    assert built(lines).train == built(lines).train != built(lines, seed=1).train


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([], {}, "too little data: data.txt holds 0 of the 20"),
        (["one", "two"], {}, "too little data: data.txt holds 2 of the 20"),
        (["Long text. " * 99], {}, "--sequences sentences"),
        (["ab"] * 50, {"test": 25}, "holds 50 of the 51 .* smaller --test"),
        (["ab"] * 50, {"drop_duplicates": True}, "would leave a test set empty"),
    ],
)
def test_too_little_data_is_refused_with_the_cause(built, lines, options, message):
    with pytest.raises(SpiceError, match=message):
        built(lines, **options)


def test_problem_8_rebuilt_gives_the_trigram_its_published_score(archive, public_score):
    source = archive / "train" / "8.spice.train"
    figure = published.columns()["trigram_public"].scores["8"]
    for seed in range(3):
        draft = build(BuildOptions(id="8", source=str(source), seed=seed), Workshop())
        assert public_score("trigram", draft) == pytest.approx(figure, abs=0.04)
