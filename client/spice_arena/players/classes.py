"""A cap on the classes that a learner tells apart, so that a large alphabet stays affordable."""

import numpy as np
from numpy.typing import NDArray

from spice_arena.players.base import Scores
from spice_arena.players.events import Events


class Classes:
    """The commonest outcomes get a class each. The rest share one, in proportion to their counts.

    Outcomes that training never saw have no share, and are read as the rarest class.
    """

    def __init__(self, events: Events, limit: int) -> None:
        counts = np.bincount(events.symbols, minlength=events.size)
        # A classifier needs two classes, even if every training sequence is empty.
        counts[0] += np.count_nonzero(counts) == 1
        self.count = max(2, min(int(np.count_nonzero(counts)), limit or events.size))
        # The mark goes first however rare it is: it tells a learner where a sequence starts.
        order = np.lexsort((-counts, np.arange(events.size) != events.mark))
        self.of: NDArray[np.int64] = np.minimum(np.argsort(order), self.count - 1)
        self.shares = counts / np.maximum(np.bincount(self.of, counts), 1)[self.of]

    def spread(self, probabilities: NDArray[np.floating]) -> Scores:
        """Turn a probability for each class into one for each symbol, the end last."""
        scores: Scores = probabilities[self.of] * self.shares
        return scores
