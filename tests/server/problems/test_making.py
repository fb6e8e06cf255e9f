"""Generated and built problems once they are stored: served, kept secret, exported."""

import json
import math
import re

import pytest

from spice_arena.errors import SpiceError
from spice_arena_server.competition.acts import change_problem
from spice_arena_server.paths import shipped
from spice_arena_server.problems.exporting import export_problem
from spice_arena_server.problems.importing import import_archive
from spice_arena_server.problems.making import add_problem, parse_options
from spice_arena_server.problems.store import load_draft
from spice_arena_server.runs.baselines import play_baseline

ORDERS = str(shipped("fixtures") / "samples" / "orders.csv")
SEED = 271828182845904523536028747135266249775


def add(service, kind, replace=False, **options):
    values = {"id": "p", "train": 30, "test": 4} | options
    return add_problem(service, parse_options(kind, values), replace=replace)


def test_the_commands_generate_build_and_export(service, spice_server, tmp_path):
    sizes = ("--train", 50, "--test", 5, "--alphabet", 7, "--length", 4)
    made = spice_server("problem", "generate", "pautomac", "--id", "a", *sizes, "--json")
    assert json.loads(made.stdout)["test_sizes"] == {"public": 5, "private": 5}
    built = spice_server("problem", "build", ORDERS, "--id", "b", "--hide-labels")
    assert "test sequences are duplicates of training ones" in built.stdout
    assert service.current().problems["b"].labels_hidden
    assert spice_server("problem", "export", "a", "out").returncode == 0
    assert (tmp_path / "out/train/a.spice.train").read_text().startswith("50 7\n")


@pytest.mark.parametrize(
    ("kind", "options", "stage"),
    [
        ("reactive", {"train": 120_000, "length": 2}, "Sampling"),
        ("build", {"source": "long.txt"}, "Reading long.txt"),
    ],
)
def test_long_work_reports_its_progress(service, tmp_path, monkeypatch, kind, options, stage):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "long.txt").write_text("ab\n" * 25_000)
    heard = []
    add_problem(service, parse_options(kind, {"id": "p"} | options), lambda *a: heard.append(a))
    shares = [done / total for name, done, total in heard if name == stage]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert len(set(shares)) > 3


def test_a_problem_is_replaced_only_on_request(service):
    add(service, "reactive", seed=1)
    before = service.current().problems
    assert add(service, "reactive", seed=1)[1].outcome == "unchanged"
    with pytest.raises(SpiceError, match=r"already a problem p; .* --replace"):
        add(service, "reactive")
    assert service.current().problems == before
    assert add(service, "pautomac", replace=True)[1].outcome == "updated"
    assert load_draft(service, "p").labels is None


def test_a_prefix_too_long_for_submit_php_is_refused_and_nothing_is_stored(service, tmp_path):
    (tmp_path / "long.txt").write_text(("ab" * 30_000 + "\n") * 20)
    with pytest.raises(SpiceError, match=r"too long for /submit\.php"):
        add(service, "build", source=str(tmp_path / "long.txt"), seed=0)
    assert not service.current().problems


def test_alergia_learns_from_a_stored_problem_and_keeps_its_hidden_labels_hidden(service):
    source, _ = add(service, "build", source=ORDERS, id="orders")
    learned, _ = add(service, "alergia", source="orders")
    assert learned.labels == source.labels
    assert set(learned.train.symbols) <= set(source.train.symbols)
    change_problem(service, "orders", labels_hidden=True)
    assert add(service, "alergia", source="orders", id="q")[0].labels is None


def test_no_participant_route_shows_a_seed_a_model_or_hidden_labels(service, team):
    add(service, "rotating-hmm", seed=SEED, rotation=0.6180339887)
    add(service, "build", id="q", source=ORDERS, seed=SEED, hide_labels=True)
    run = team.play(team.start())
    paths = set(team.http.get("/openapi.json").json()["paths"])
    paths |= {"/", "/problems", "/problems/{problem_id}"}
    pages = "".join(
        team.http.get(
            re.sub(
                r"\{\w+\}", "1", path.replace("{problem_id}", problem).replace("{split}", "public")
            )
        ).text
        for path in paths
        for problem in "pq"
    )
    assert run["finished"]
    assert "Non-stationary HMM" in pages
    for secret in (str(SEED)[:12], "2.71828", "0.61803", "concentration", "orders.csv", "Shipped"):
        assert secret not in pages
    change_problem(service, "q", labels_hidden=False)
    assert "Shipped" in team.http.get("/api/v1/problems/q").json()["labels"]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("rotating-hmm", {"seed": SEED, "alphabet": 7000}),
        ("build", {"source": ORDERS, "hide_labels": True, "title": "Bestellvorgänge"}),
    ],
)
def test_an_export_imports_as_the_same_problem(service, new_competition, tmp_path, kind, options):
    draft, _ = add(service, kind, **options)
    written = export_problem(service, "p", tmp_path)
    other = new_competition()
    assert import_archive(other, tmp_path).ok
    # The stored digests cover every prefix and probability, in order.
    assert other.current().problems == service.current().problems
    assert load_draft(other, "p").labels == draft.labels
    assert import_archive(service, tmp_path).problems[0].outcome == "unchanged"
    assert play_baseline(other, "trigram") == ["p"]
    assert not any(str(SEED).encode() in path.read_bytes() for path in written)


def test_an_export_is_laid_out_as_the_organisers_scripts_expect(service, team, tmp_path):
    add(service, "pautomac", test=20)
    export_problem(service, "p", tmp_path)
    header, *prefixes = (tmp_path / "prefixes/p.spice.prefix.public").read_bytes().split(b"\n")[:-1]
    assert header == b"20 20"
    served = []
    run = team.play(team.start(), lambda prefix: served.append(prefix) or [3, -1])
    assert [[int(word) for word in line.split(b" ")[1:]] for line in prefixes] == served[::-1]
    total = 0
    for line in (tmp_path / "targets/p.spice.target.public").read_text().splitlines():
        denominator, *pairs = line.split(" ")
        p = dict(zip(pairs[::2], map(float, pairs[1::2]), strict=True))
        assert list(p.values()) == sorted(p.values(), reverse=True)
        total += (p.get("3", 0) + p.get("-1", 0) / math.log2(3)) / float(denominator)
    assert total / 20 == pytest.approx(run["score"])


def test_an_export_writes_over_other_files_only_on_request(service, tmp_path):
    add(service, "reactive")
    train, *_ = export_problem(service, "p", tmp_path)
    train.write_text("mine")
    with pytest.raises(SpiceError, match="holds something else"):
        export_problem(service, "p", tmp_path)
    assert train.read_text() == "mine"
    export_problem(service, "p", tmp_path, replace=True)
    assert train.read_text().startswith("30 20\n")
