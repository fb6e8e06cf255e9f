import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spice_arena.errors import FormatError
from spice_arena.formats import (
    read_rankings,
    read_sequences,
    read_targets,
    write_sequences,
    write_targets,
)
from spice_arena.sequences import Sequences, Targets

TRAIN = "3 12\n2 11 0\n0\n3 1 1 10\n"
TARGETS = "0.9 1 0.75 -1 0.25\n1.0 3 1.0\n"

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-le"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "commas": lambda text: text.replace(" ", ",").encode(),
    "commas and spaces": lambda text: text.replace(" ", ", ").encode(),
    "decimal commas": lambda text: text.replace(" ", ";").replace(".", ",").encode(),
    "padded rows": lambda text: text.replace(" ", ";").replace("\n", ";;\n;;;\n").encode(),
    "quoted": lambda text: "".join(f'"{line}"\n' for line in text.splitlines()).encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no last line feed": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: f"\n{text}".replace("\n", "\n\n").encode(),
    "title": lambda text: f"Problème 3, révisé\n\n{text}".encode("cp1252"),
    "title that starts with a year": lambda text: f"2016 training data\n{text}".encode(),
    "comments and a date": lambda text: f"# 3 12\n2016-07-31\n{text}".encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_files_read_the_same_however_they_were_saved(save):
    assert read_sequences(save(TRAIN), "f") == Sequences.of([[11, 0], [], [1, 1, 10]], 12)
    targets, _ = read_targets(save(TARGETS), "f", 2)
    assert targets.symbols.tolist() == [1, -1, 3]
    assert targets.probabilities.tolist() == [0.75, 0.25, 1.0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "f holds no line of numbers"),
        ("1 2 3\n", "line 1: the header must be two numbers"),
        ("1 0\n0\n", "line 1: the alphabet size must be from 1"),
        ("3 2\n1 1\n", "line 1: the header says 3 sequences, but 1 follow"),
        ("title\n\n2 2\n1 1\n\n3 1 0\n", "line 6: the length says 3, but 2 symbols follow"),
        ("1 2\n2 0 2\n", "line 2: symbol 2 is outside the alphabet, which is 0 to 1"),
        ("1 2\n1 -1\n", "line 2: symbol -1 is outside"),
        ("1 2\n1 4294967296\n", "line 2: symbol 4294967296 is outside"),
        ("1 2\n1 99999999999999999999999\n", "line 2: symbol .* is outside"),
        ("1 2\n1 a\n", "line 2: 'a' is not a whole number"),
        ("1 2\n1 1.5\n", "line 2: '1.5' is not a whole number"),
        ("1 2\n1 -\n", "line 2: '-' is not a whole number"),
        ("1 2\n2 1-1\n", "line 2: '1-1' is not a whole number"),
    ],
)
def test_a_faulty_sequence_file_is_refused_with_its_line(text, message):
    with pytest.raises(FormatError, match=message):
        read_sequences(text.encode(), "f")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("1 0 -0.5 1 1", "line 2: the probability -0.5 is negative"),
        ("1 0 NaN", "line 2: the probability nan is not a finite number"),
        ("1 0 inf", "line 2: the probability inf is not a finite number"),
        ("1 0 0 1 0.0", "line 2: every probability is zero"),
        ("1 0 0.5 0 0.5", "line 2: symbol 0 is listed twice"),
        ("1 0 0.5 1", "line 2: a target is a denominator, then pairs"),
        ("1 4 1", "line 2: symbol 4 is outside the alphabet"),
        ("1 0.5 1", "line 2: symbol 0.5 is outside the alphabet"),
        ("", "there are 1 targets for 2 prefixes"),
        ("1 0 1\n1 0 1", "line 3: there are 3 targets for 2 prefixes"),
    ],
)
def test_a_faulty_target_file_is_refused_with_its_line(second, message):
    with pytest.raises(FormatError, match=message):
        read_targets(f"1 0 1\n{second}\n".encode(), "f", 2, alphabet_size=4)


@pytest.mark.parametrize(("first", "slip"), [("3 x 1", "x"), ("n/a 0 1", "n/a")])
def test_a_faulty_first_record_is_not_taken_for_a_title(first, slip):
    with pytest.raises(FormatError, match=f"line 1: '{slip}' is not a whole number"):
        read_rankings(f"{first}\n3 0 1\n".encode(), "f")


@pytest.mark.parametrize(
    ("form", "separator", "mark"), [("%.18e", " ", "."), ("%.1f", ",", "."), ("%.1f", ";", ",")]
)
def test_whole_numbers_may_be_written_as_decimals(form, separator, mark):
    rankings, saved = [[3, 10, 0, -1, 2], [-1, 0, 1, 2, 6721]], io.StringIO()
    np.savetxt(saved, rankings, form, separator)
    assert read_rankings(saved.getvalue().replace(".", mark).encode(), "f").tolist() == rankings


def test_decimal_commas_among_decimal_points_do_not_become_more_symbols():
    targets, _ = read_targets(b"1.0\t3\t1.0\n0,8\t2\t0,5\n", "f", 2)
    assert (targets.symbols.tolist(), targets.probabilities.tolist()) == ([3, 2], [1, 0.5])


def test_a_rankings_file_has_the_tolerance_of_2016():
    table = read_rankings(b"3 3 -7 0 1 2\n-1\n", "f")
    assert table.tolist() == [[3, -2, -2, 0, 1], [-1, -2, -2, -2, -2]]


@given(st.lists(st.lists(st.integers(0, 1199), max_size=15), max_size=8))
def test_sequences_are_written_as_2016_scripts_need_and_read_back(rows):
    sequences = Sequences.of(rows, 1200)
    lines = [[len(rows), 1200], *([len(row), *row] for row in rows)]
    written = write_sequences(sequences)
    assert written.decode() == "".join(" ".join(map(str, line)) + "\n" for line in lines)
    assert list(read_sequences(written, "f")) == rows


def test_a_long_file_is_written_whole():
    rows = np.random.default_rng(0).integers(0, 7000, (3000, 50)).tolist()
    assert list(read_sequences(write_sequences(Sequences.of(rows, 7000)), "f")) == rows


def test_targets_read_back_to_the_last_bit():
    targets = Targets.dense(np.random.default_rng(0).dirichlet(np.full(9, 0.05), 40))
    again, _ = read_targets(write_targets(targets), "f", 40)
    ordered = targets.by_falling_probability()
    assert again.symbols.tolist() == ordered.symbols.tolist()
    assert again.probabilities.tolist() == ordered.probabilities.tolist()
