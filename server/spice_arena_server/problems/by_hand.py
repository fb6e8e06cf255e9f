"""Playing by hand against the trigram, on prefixes cut from the training data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spice_arena.errors import RefusedError
from spice_arena.metric import Scorer, top_five
from spice_arena.ranking import as_five
from spice_arena.sequences import Sequences, Targets
from spice_arena_server.problems.statistics import PerTrainingSet

MOST_PUZZLES = 500
# Only the end of a long prefix is shown, and so only that is kept.
SHOWN = 80
# Counting trigrams takes some 50 bytes a symbol, and any visitor can set it off.
MOST_LEARNED = 500_000


@dataclass(frozen=True)
class Puzzle:
    length: int
    tail: list[int]
    following: int
    trigram: list[int]

    def score(self, ranking: Sequence[int], alphabet_size: int) -> float:
        return Scorer(Targets.certain([self.following])).score([as_five(ranking, alphabet_size)])


def cut_puzzles(train: Sequences) -> list[Puzzle]:
    """Cut some sequences. The trigram learns from the others, so it has seen no answer."""
    from spice_arena.players.trigram import Trigram

    if len(train) < 2:
        raise RefusedError("conflict", "playing by hand needs at least two training sequences")
    # Every server process must cut the same prefixes, since links name them by number.
    rng = np.random.default_rng(0)
    order = rng.permutation(len(train))
    count = min(MOST_PUZZLES, max(len(train) // 10, 1))
    others = order[count:]
    enough = train.lengths[others].cumsum().searchsorted(MOST_LEARNED) + 1
    trigram = Trigram()
    trigram.fit(train.take(others[:enough]))
    prefixes, targets = train.take(order[:count]).cut(rng)
    return [
        Puzzle(len(prefix), prefix[-SHOWN:], following, top_five(trigram(prefix)))
        for prefix, following in zip(prefixes, targets.symbols.tolist(), strict=True)
    ]


puzzles = PerTrainingSet(cut_puzzles)
