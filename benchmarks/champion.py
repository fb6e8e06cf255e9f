"""The figures of docs/champion.md that `spice bench` does not give.

    python -m benchmarks.champion parts|quirks [ID ...]
    python -m benchmarks.champion fresh [NAME ...]

parts and quirks read the public sets in SPICE_ARCHIVE, and reuse the fits that `spice bench` kept.
"""

import os
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from spice_arena.archive import open_archive
from spice_arena.metric import Scorer, margin, top_five
from spice_arena.models import fit_built_in
from spice_arena.players.champion.player import PARTS
from spice_arena.ranking import END, as_five
from spice_arena.sequences import Sequences
from spice_arena_server.problems.making import make, parse_options
from spice_arena_server.problems.sources.reading import Workshop

SYNTHETIC = ["1", "2", "3", "6", "9", "14", "15"]
FRESH = {
    "rotating-hmm": ("rotating-hmm", {}),
    "pautomac": ("pautomac", {}),
    "reactive": ("reactive", {}),
    "alergia": ("alergia", {}),
    "protein-family": ("protein-family", {"length": 30}),
    "english": ("build", {"source": "python:english"}),
    "tokens": ("build", {"source": "python:tokens"}),
}


def row(*cells):
    texts = [f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def champions(ids):
    """Give the id, the fitted champion and the public set of each problem."""
    if not os.environ.get("SPICE_ARCHIVE"):
        sys.exit("set SPICE_ARCHIVE to the folder of the 2016 data")
    for problem in open_archive(Path(os.environ["SPICE_ARCHIVE"])):
        wanted = problem.id in ids if ids else problem.id != "0"
        if wanted and (train := problem.train()):
            yield problem.id, fit_built_in("champion", {}, train).player, problem.test_set("public")


def predict(champion, prefixes, parts=PARTS):
    """Ask about prefixes of like length together, which is quicker and changes no answer."""
    order = np.argsort(prefixes.lengths)
    batches = np.split(order, range(128, len(order), 128))
    table = np.vstack([champion.predict(prefixes.take(rows), parts) for rows in batches])
    return table[np.argsort(order)]


def per_prefix(table, test):
    rankings = [as_five(top_five(scores), test.prefixes.alphabet_size) for scores in table]
    return Scorer(test.targets).per_prefix(rankings)


def parts(ids):
    """Score one fitted model with each of its parts withheld."""
    choices = {"all": PARTS, "lstm alone": ["lstm"]}
    choices |= {f"no {part}": set(PARTS) - {part} for part in PARTS}
    row("problem", *choices)
    totals = np.zeros(len(choices))
    for problem_id, champion, test in champions(ids):
        tables = (predict(champion, test.prefixes, chosen) for chosen in choices.values())
        scores = [per_prefix(table, test).mean() for table in tables]
        row(problem_id, *scores)
        totals += scores
    row("total", *totals)


def quirks(ids):
    """Measure what the two faults of the 2016 targets would be worth to a player that used them."""
    row("problem", "targets with -1", "repeats that disagree", "as played", "no -1", "after next")
    for problem_id, champion, test in champions(ids or SYNTHETIC):
        table = predict(champion, test.prefixes)
        endless = table * (np.arange(table.shape[1]) < table.shape[1] - 1)
        tables = (table, endless, after_next(champion, test.prefixes, endless))
        ends = np.count_nonzero(test.targets.symbols == END)
        scores = [per_prefix(table, test).mean() for table in tables]
        row(problem_id, f"{ends} of {len(table)}", disagreements(test), *scores)


def after_next(champion, prefixes, table):
    """Sum P(a | prefix) P(· | prefix a) over the eight likeliest symbols a."""
    total = np.zeros_like(table)
    for symbols in np.argsort(-table[:, :-1])[:, :8].T:
        extended = [[*prefix, a] for prefix, a in zip(prefixes, symbols, strict=True)]
        following = predict(champion, Sequences.of(extended, prefixes.alphabet_size))
        total += np.take_along_axis(table, symbols[:, None], axis=1) * following
    return total


def disagreements(test):
    """Count the prefixes that occur again with another target: a deterministic model has none."""
    targets, found = test.targets.by_falling_probability(), defaultdict(list)
    for number, prefix in enumerate(test.prefixes):
        entries = slice(*targets.offsets[number : number + 2])
        shares = targets.probabilities[entries] / targets.probabilities[entries].sum()
        found[tuple(prefix)].append(
            frozenset(zip(targets.symbols[entries], shares.round(6), strict=True))
        )
    repeated = [set(seen) for seen in found.values() if len(seen) > 1]
    return f"{sum(len(seen) > 1 for seen in repeated)} of {len(repeated)}"


def fresh(names):
    """Score the default settings on new problems, as `spice-server problem` makes them."""
    players = ["trigram", "kneser-ney", "champion"]
    row("problem", "training symbols", *players, "lead over the better", "±")
    for name in names or FRESH:
        kind, options = FRESH[name]
        sizes = {"id": name, "seed": 2016, "train": 1500, "test": 1000}
        problem = make(parse_options(kind, options | sizes), Workshop())
        test, scores = problem.test_sets["public"], []
        for player in players:
            fitted = fit_built_in(player, {}, problem.train).player
            scores.append(per_prefix(map(fitted, test.prefixes), test))
        lead = scores[-1] - max(scores[:-1], key=np.mean)
        row(name, len(problem.train.symbols), *map(np.mean, scores), lead.mean(), margin(lead))


if __name__ == "__main__":
    groups = {group.__name__: group for group in (parts, quirks, fresh)}
    if len(sys.argv) < 2 or sys.argv[1] not in groups:
        sys.exit(__doc__)
    groups[sys.argv[1]](sys.argv[2:])
