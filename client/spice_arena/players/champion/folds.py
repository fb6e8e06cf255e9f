"""Practice for the judge: prefixes of the training file, seen as a test prefix will be seen.

The folds are made of contiguous blocks. Neighbouring lines of a file are often near copies, so a
random split would teach the judge to expect closer matches than a test set has.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
import torch
from numpy.typing import NDArray

from spice_arena.players.champion.codes import Codes
from spice_arena.players.champion.evidence import Evidence, Index, slots_of
from spice_arena.players.champion.judge import Practice
from spice_arena.players.champion.recurrent import Recurrent
from spice_arena.players.champion.stream import Integers, Stream
from spice_arena.sequences import Sequences

FOLDS, BLOCKS = 16, 64
# How many prefixes are looked up at once.
CHUNK = 1024


def split(train: Sequences, fold: int) -> tuple[Sequences, Sequences]:
    """Give the sequences outside a fold, and those in it."""
    blocks = np.arange(len(train))[::-1] * min(BLOCKS, len(train)) // len(train)
    inside = blocks % FOLDS == fold
    return train.take(np.flatnonzero(~inside)), train.take(np.flatnonzero(inside))


def practice(
    train: Sequences,
    codes: Codes,
    networks: Sequence[Recurrent],
    wanted: int,
    rng: np.random.Generator,
) -> Practice:
    """Gather about ``wanted`` prefixes, fold after fold. Network n must not have seen fold n."""
    pieces: list[tuple[Evidence, Integers]] = []
    for fold in range(min(FOLDS, len(train))):
        rest, held = split(train, fold)
        stream = Stream.of(held.take(rng.permutation(len(held))))
        # A few more prefixes are not worth a new index.
        if fold and wanted < len(stream) / 2:
            break
        network = networks[fold] if fold < len(networks) else None
        pieces += _look_up(stream, min(wanted, len(stream)), Index(Stream.of(rest), codes), network)
        wanted -= len(stream)
    evidence = Evidence.join([piece for piece, _ in pieces])
    answers = np.concatenate([slots for _, slots in pieces]).astype(np.int64)
    weights = depth_weights(train.lengths)[evidence.depth.numpy()]
    return Practice(evidence, torch.tensor(answers), torch.tensor(weights / weights.mean()).float())


def depth_weights(lengths: Integers) -> NDArray[np.float64]:
    """Weigh prefixes as test sets draw them, one from each sequence: by 1 / (length + 1).

    That is averaged over all sequences that reach the depth. A sequence's own length would favour
    those about to end, and so bend the probabilities.
    """
    ending = np.bincount(lengths)[::-1]
    sums: NDArray[np.float64] = np.cumsum(ending / np.arange(len(ending), 0, -1))
    return (sums / np.cumsum(ending))[::-1]


def _look_up(
    stream: Stream, count: int, index: Index, network: Recurrent | None
) -> Iterator[tuple[Evidence, Integers]]:
    """Give the evidence at the first ``count`` places, and the slot of what came next."""
    chunks = np.split(np.arange(count), range(CHUNK, count, CHUNK))
    opinions = network.read_along(stream, chunks) if network else repeat(None)
    for places, opinion in zip(chunks, opinions, strict=False):
        evidence = index.evidence(stream.pasts(places), opinion)
        yield evidence, slots_of(stream.symbols[places], evidence.candidates.numpy())
