"""How fast the built-in players fit, and how fast they answer.

    python -m benchmarks.players [PLAYER...]

Uses the largest training set of 2016 (problem 5) if SPICE_ARCHIVE names the data, and otherwise a
made-up one of that size. Fits are set beside a count of trigrams in plain Python.
"""

import argparse
import subprocess
import sys
from collections import Counter
from functools import partial

import numpy as np

from benchmarks.harness import ARCHIVE, seconds
from spice_arena.archive import open_archive
from spice_arena.errors import ModelError
from spice_arena.models import Ranker, load_model
from spice_arena.players import EXTRA
from spice_arena.sequences import Sequences, offsets_of
from spice_arena.terminal import note, print_table

RUN, ASKED = 5000, 500
COUNTING = ("trigram", "ngrams", "kneser-ney", "spectral")
# These are timed on their answers alone, which cost the same after one step as after all. The
# trees keep their number, and are grown from a small sample without the bar on weak splits.
BRIEFLY_TRAINED: dict[str, dict[str, object]] = {
    "lstm": {"steps": 1},
    "hybrid": {"steps": 1, "order": 22},
    "xgboost": {"events": 5000, "gamma": 0, "shrinkage": 0.05},
}


def largest_problem() -> tuple[Sequences, Sequences]:
    """Give training sequences of 4 million symbols, and some prefixes."""
    rng = np.random.default_rng(0)
    if ARCHIVE:
        train = next(each for each in open_archive(ARCHIVE) if each.id == "5").train()
        assert train
    else:
        offsets = offsets_of(rng.poisson(119, 33_654))
        symbols = np.cumsum(rng.geometric(0.4, offsets[-1])) % 49
        train = Sequences(symbols.astype(np.int32), offsets, 49)
    # Training saw every context of these, which is the slowest case for the counting players.
    return train, train[:ASKED].cut(rng)[0]


def count_plainly(train: Sequences) -> None:
    counts: Counter[tuple[int, int, int]] = Counter()
    for row in train:
        counts.update(zip([-2, -2, *row], [-2, *row], [*row, -1], strict=False))


def answer(ranker: Ranker, prefixes: Sequences) -> None:
    for prefix in prefixes:
        ranker(prefix)


def heavy_imports() -> str:
    code = f"import sys, spice_arena; print(*sorted({{'numpy', *{EXTRA}}} & set(sys.modules)))"
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip() or "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", default=["random", *COUNTING, *BRIEFLY_TRAINED])
    names = parser.parse_args().players
    train, prefixes = largest_problem()
    plain = seconds(partial(count_plainly, train))
    rows = [["plain Python trigrams", f"{plain:.2f}", "1.00", "", ""]]
    for name in names:
        try:
            player = load_model(name, BRIEFLY_TRAINED.get(name))
        except ModelError as error:
            note(str(error))
            continue
        fit = seconds(partial(player.fit, train))
        each = seconds(partial(answer, Ranker(player, train.alphabet_size), prefixes)) / ASKED
        fitting = ["", ""] if name in BRIEFLY_TRAINED else [f"{fit:.2f}", f"{fit / plain:.2f}"]
        rows.append([name, *fitting, f"{each * 1000:.2f}", f"{each * RUN:.1f}"])
    note(f"{len(train.symbols):,} training symbols; prefixes of {prefixes.lengths.mean():.0f}")
    print_table(["player", "fit s", "× plain", "answer ms", f"{RUN:,} answers s"], rows)
    note(f"Heavy libraries loaded by import spice_arena: {heavy_imports()}")


if __name__ == "__main__":
    main()
