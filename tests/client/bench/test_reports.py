"""Intervals, totals and tables, from made-up measurements."""

import csv
import io
import sys

import numpy as np
import pytest

from spice_arena.bench import tables
from spice_arena.bench.files import write_files
from spice_arena.bench.measure import Measurement
from spice_arena.bench.plan import Entry, Job, Problem, read_entries
from spice_arena.bench.results import summarise, total

PROBLEMS = {name: Problem(name, None, None, name) for name in ("0", "1", "11")}
HOSTILE = "=a_b$^{|&%\x1b[2J.py:f"


def results_of(entry, problems=("1",), runs=([0.5, 0.5],)):
    entry = Entry(entry, entry, {}) if isinstance(entry, str) else entry
    measured = {
        Job(entry, PROBLEMS[name], seed): Measurement(np.array(run), 2.0, 1.0, 0.1, 0.1, 50, False)
        for name in problems
        for seed, run in enumerate(runs)
    }
    return summarise(measured, "public")


def test_with_one_seed_the_interval_is_that_of_the_mean_over_prefixes():
    [result] = results_of("trigram", runs=[[0, 1] * 50])
    assert result.margin == pytest.approx(1.96 * 0.5 / 99**0.5, abs=1e-5)


@pytest.mark.parametrize("seeds", [2, 3, 10, 11, 40])
def test_the_spread_over_seeds_widens_the_interval_by_students_t(seeds):
    stats = pytest.importorskip("scipy.stats", reason="checks against SciPy")
    scores = np.linspace(0.2, 0.8, seeds)
    [result] = results_of("random", runs=[[score] * 2 for score in scores])
    expected = stats.t.ppf(0.975, seeds - 1) * stats.sem(scores)
    assert result.margin == pytest.approx(expected, rel=1e-3)


def test_a_total_leaves_out_the_practice_problem_and_adds_margins_as_squares():
    results = results_of("lstm", ["0", "1", "11"], runs=[[0, 1] * 50])
    summed = total(results)
    assert (summed.problems, summed.score, summed.train_seconds) == (2, 1.0, 4.0)
    assert summed.margin == pytest.approx(results[0].margin * 2**0.5)
    assert summed.published == pytest.approx(0.914 + 0.509)


def test_no_published_total_is_given_where_the_paper_lacks_a_problem():
    assert total(results_of("xgboost", ["1", "11"])).published is None


@pytest.mark.parametrize(
    ("params", "figure"), [({}, 0.910), ({"order": 22}, 0.875), ({"order": 4}, None)]
)
def test_the_hybrid_is_set_beside_the_column_of_its_order(params, figure):
    assert results_of(Entry("h", "hybrid", params))[0].published == figure


def test_brackets_give_a_model_its_own_parameters_but_a_command_keeps_them():
    own, command = read_entries([r"C:\a[1]\m.py:f[w=(1,2), k=3]", "cmd:run x[k=1]"], ["k=0", "j=5"])
    assert (own.spec, own.params) == (r"C:\a[1]\m.py:f", {"w": (1, 2), "k": 3, "j": 5})
    assert (command.spec, command.params) == ("cmd:run x[k=1]", {"k": 0, "j": 5})


def test_a_wide_table_has_the_published_column_beside_ours_and_the_best_in_bold():
    results = results_of("trigram", ["1", "11"]) + results_of("m.py:f", ["1", "11"], [[1, 1]])
    assert tables.as_markdown(results).splitlines() == [
        "| problem | trigram | published | m.py:f | best 2016 |",
        "| --- | --: | --: | --: | --: |",
        "| 1 | 0.500 ± 0.000 | 0.843 | **1.000** ± 0.000 | 0.915 |",
        "| 11 | 0.500 ± 0.000 | 0.389 | **1.000** ± 0.000 | 0.529 |",
        "| total of 2 | 1.000 ± 0.000 | 1.231 | **2.000** ± 0.000 | 1.444 |",
        "| training (s) | 4.0 |  | 4.0 |  |",
    ]
    row = r"1 & 0.500 $\pm$ 0.000 & 0.843 & \textbf{1.000} $\pm$ 0.000 & 0.915 \\"
    assert row in tables.as_latex(results).splitlines()


def test_a_models_name_stays_text_in_every_table():
    results = results_of(HOSTILE)
    [row] = csv.DictReader(io.StringIO(tables.as_csv(results)))
    assert (row["model"], row["score"]) == (f"'{HOSTILE}", "0.5")
    assert r"=a\_b\$\textasciicircum{}\{\textbar{}\&\%\textbackslash{}x1b" in tables.as_latex(
        results
    )
    assert r"=a\_b\$^{\|\&%\\x1b\[2J" in tables.as_markdown(results)


def test_the_plot_shows_our_score_and_the_published_one_and_takes_any_name(tmp_path):
    pytest.importorskip("matplotlib", reason="the plot needs the players extra")
    from spice_arena.bench.plot import draw

    results = results_of("lstm") + results_of(r"$\nothing{$.py:f", runs=[[1, 1]])
    [panel] = draw(results).axes
    assert [list(line.get_xdata()) for line in panel.lines[:2]] == [[0.5, 1.0], [0.914]]
    write_files(results, tmp_path)
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "scores.pdf").read_bytes().startswith(b"%PDF")


def test_without_matplotlib_the_tables_are_still_written(tmp_path, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "spice_arena.bench.plot", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    write_files(results_of("lstm"), tmp_path)
    assert {file.suffix for file in tmp_path.iterdir()} == {".csv", ".tex", ".md"}
    assert "needs matplotlib" in capsys.readouterr().err
