"""Interpolated Kneser-Ney (Kneser and Ney 1995), the smoothing that Sato et al. left out.

Each context takes a discount D from every count, and hands what it saved to the context that is
one symbol shorter:

    P(a | c) = (max(count(c a) − D, 0) + D × distinct(c) × P(a | shorter c)) / count(c).

Below the highest order, the count of an n-gram is the number of different symbols that came before
it. A short context is only needed where a longer one fails, so what matters there is in how many
places an n-gram turns up, and not how often.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from spice_arena.players.base import Scores
from spice_arena.players.counts import CountTable, Grams, count_grams
from spice_arena.players.events import Events
from spice_arena.players.settings import PresetPlayer, Settings, setting
from spice_arena.sequences import Sequences


@dataclass(frozen=True)
class KneserNeySettings(Settings):
    order: int = setting(20, 1, 100)
    discount: float = setting(0.9, 0, 1)


class KneserNey(PresetPlayer[KneserNeySettings]):
    """Gives every symbol some probability, whether training saw it or not."""

    PRESETS: ClassVar = {"default": KneserNeySettings()}

    def fit(self, train: Sequences) -> None:
        events = Events.of(train)
        self._table = CountTable(events)
        orders = count_grams(events, self.settings.order)
        grams = next(orders)
        for longer in orders:
            self._table.add_order(grams.keys, _continuation_counts(grams, longer, len(events)))
            grams = longer
        self._table.add_order(grams.keys, grams.counts)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        discount = self.settings.discount
        scores = np.full(self._table.size, 1 / self._table.size)
        for symbols, counts in self._table.following(prefix):
            total = counts.sum()
            scores *= discount * len(symbols) / total
            scores[symbols] += (counts - discount) / total
        return scores


def _continuation_counts(grams: Grams, longer: Grams, events: int) -> NDArray[np.int64]:
    """Count the different symbols that came before each n-gram."""
    number_at = np.empty(events, dtype=np.int32)
    number_at[grams.ends] = grams.numbers
    shortened = np.empty(len(longer.keys), dtype=np.int32)
    shortened[longer.numbers] = number_at[longer.ends]
    counts = np.bincount(shortened, minlength=len(grams.keys))
    # Nothing comes before an n-gram that begins with the start mark: it keeps its own count.
    return np.where(counts > 0, counts, grams.counts)
