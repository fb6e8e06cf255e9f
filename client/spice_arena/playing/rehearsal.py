"""A trial before a private run, which cannot be restarted."""

import numpy as np

from spice_arena.models import Ranker
from spice_arena.sequences import Sequences

CUTS = 20
MIN_LONG = 100


def rehearse(ranker: Ranker, train: Sequences | None) -> int:
    """Try a model on ordinary and awkward prefixes, and give how many there were."""
    trials = prefixes_to_try(train, ranker.alphabet_size)
    for kind, prefix in trials:
        try:
            ranker(prefix)
        except Exception as error:
            error.add_note(f"The rehearsal failed on {kind}. Nothing was sent to the server.")
            raise
    return len(trials)


def prefixes_to_try(train: Sequences | None, alphabet_size: int) -> list[tuple[str, list[int]]]:
    """Give prefixes, each with a description."""
    rng = np.random.default_rng(0)
    if train is None or not len(train.symbols):
        train = Sequences.of(rng.integers(0, alphabet_size, (CUTS, 20)).tolist(), alphabet_size)
    cuts, _ = train.take(rng.permutation(len(train))[:CUTS]).cut(rng)
    longest = train[int(train.lengths.argmax())]
    # A test prefix can be longer than every training sequence.
    long = np.resize(longest, max(len(longest) * 3 // 2, MIN_LONG)).tolist()
    trials = [
        ("the empty prefix", []),
        *(("a prefix cut from the training data", prefix) for prefix in cuts),
        ("a long prefix", long),
    ]
    unseen = np.flatnonzero(np.bincount(train.symbols, minlength=alphabet_size) == 0)
    if len(unseen):
        symbol = int(unseen[-1])
        kind = f"symbol {symbol}, which the training data never shows"
        trials += [(kind, [*longest[:3], symbol]), (kind, [symbol, *longest[:3]])]
    return trials
