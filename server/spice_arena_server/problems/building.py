"""A problem from real sequences, with the true next symbol as the target."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import SpiceError
from spice_arena.sequences import Sequences, offsets_of
from spice_arena_server.problems.cutting import cut_test_sets
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.options import BuildOptions
from spice_arena_server.problems.sources.reading import Workshop, read_source

MIN_SEQUENCES = 20
# As in 2016: a tenth of the sequences for each test set, up to this many.
USUAL_MAX_TEST = 5_000
NOISY_TEST = 100
_PIECES = 32


def build(options: BuildOptions, workshop: Workshop) -> Draft:
    """Deal the source's sequences at random into training and two test sets, and cut those."""
    rng = np.random.default_rng(options.seed)
    enough = options.train + 2 * options.test if options.train and options.test else None
    corpus = read_source(options, workshop, rng, enough)
    sequences = corpus.sequences
    test = _test_size(options, sequences)
    workshop.progress("Drawing the test sets", 0, 1)
    public, private, rest = np.split(rng.permutation(len(sequences)), [test, 2 * test])
    train = _take_in_pieces(sequences, rest[: options.train])

    notes = [f"read {len(sequences):,} {corpus.what}", *corpus.notes]
    if options.train and len(train) < options.train:
        notes.append(f"only {len(train):,} sequences were left for training")
    held_out = [sequences.take(public), sequences.take(private)]
    repeats = np.split(_also_in(train, sequences.take(np.concatenate((public, private)))), 2)
    duplicates = sum(int(repeated.sum()) for repeated in repeats)
    counted = f"{duplicates:,} of the {2 * test:,} test sequences are duplicates of training ones"
    if duplicates and options.drop_duplicates:
        if any(repeated.all() for repeated in repeats):
            raise SpiceError(f"{counted}, so dropping them would leave a test set empty")
        pairs = zip(held_out, repeats, strict=True)
        held_out = [rows.take(np.flatnonzero(~repeated)) for rows, repeated in pairs]
        counted += ", and were dropped"
    elif duplicates:
        counted += "; --drop-duplicates leaves them out"
    notes.append(counted)
    if corpus.open_to_teams:
        notes.append("teams can look these test sequences up, so keep this problem for practice")
    if (smallest := min(map(len, held_out))) < NOISY_TEST:
        notes.append(f"scores on a test set of only {smallest} will be mostly chance")

    test_sets = cut_test_sets(held_out[0], held_out[1], rng)
    workshop.progress("Drawing the test sets", 1, 1)
    what = "" if options.hide_labels else f": {corpus.what}"
    return Draft(
        options.id,
        sequences.alphabet_size,
        train,
        test_sets,
        title=options.title or "Real sequences",
        description=options.description
        or f"Real data{what}. The target is the symbol that really came next.",
        labels=corpus.labels,
        labels_hidden=options.hide_labels,
        origin=options.origin(),
        notes=notes,
    )


def _test_size(options: BuildOptions, sequences: Sequences) -> int:
    count = len(sequences)
    needed = 2 * options.test + 1 if options.test else MIN_SEQUENCES
    if count < needed:
        advice = "ask for a smaller --test" if options.test else "add more"
        if len(sequences.symbols) > 200 * count > 0:
            advice += ", or split running text with --sequences sentences"
        raise SpiceError(
            f"too little data: {options.source} holds {count:,} of the {needed:,} sequences "
            f"needed for a training set and two test sets; {advice}"
        )
    if sequences.alphabet_size < 2 and np.ptp(sequences.lengths) == 0:
        raise SpiceError(f"too little data: all sequences of {options.source} are the same")
    return options.test or min(USUAL_MAX_TEST, count // 10)


def _take_in_pieces(sequences: Sequences, rows: NDArray[np.int64]) -> Sequences:
    """Pick rows as ``take`` does, whose indices would need four times the symbols' memory."""
    symbols = [sequences.take(piece).symbols for piece in np.array_split(rows, _PIECES)]
    offsets = offsets_of(sequences.lengths[rows])
    return Sequences(np.concatenate(symbols), offsets, sequences.alphabet_size)


def _also_in(train: Sequences, tests: Sequences) -> NDArray[np.bool_]:
    """Mark the test sequences that equal a training one."""
    keys = list(_keys(tests))
    shared = set(keys).intersection(_keys(train))
    return np.array([key in shared for key in keys])


def _keys(sequences: Sequences) -> Iterator[bytes]:
    for start, stop in pairwise(sequences.offsets.tolist()):
        yield sequences.symbols[start:stop].tobytes()
