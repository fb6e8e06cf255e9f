"""The 3- to 20-gram combination of Sato, Chubachi and Diptarama (2016), section 2.1.

Each order n gives the unsmoothed distribution of what followed the last n − 1 symbols,

    P_n(a | context) = count(context a) / count(context),

or nothing if training never saw that context. The paper takes "a linear combination of
distributions" and gives no weights. We read that as equal weights. With ``combine="counts"`` the
raw counts are added instead, which lets the short contexts outweigh the long ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from spice_arena.errors import ModelError
from spice_arena.players.base import Scores
from spice_arena.players.counts import CountTable, count_grams
from spice_arena.players.events import Events
from spice_arena.players.settings import PresetPlayer, Settings, one_of, setting
from spice_arena.sequences import Sequences


@dataclass(frozen=True)
class NgramsSettings(Settings):
    lowest: int = setting(3, 1, 100)
    order: int = setting(20, 1, 100)
    combine: str = one_of("distributions", "counts")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lowest > self.order:
            raise ModelError(f"lowest is {self.lowest}, so order cannot be {self.order}")


class Ngrams(PresetPlayer[NgramsSettings]):
    """Scores every symbol 0 where even the lowest order's context is new."""

    PRESETS: ClassVar = {"default": NgramsSettings(), "paper": NgramsSettings()}

    def fit(self, train: Sequences) -> None:
        events = Events.of(train)
        self._table = CountTable(events)
        for grams in count_grams(events, self.settings.order):
            self._table.add_order(grams.keys, grams.counts)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        lowest, highest = self.settings.lowest, self.settings.order
        scores = np.zeros(self._table.size)
        for order, (symbols, counts) in enumerate(self._table.following(prefix), start=1):
            # The paper pads with start marks, so every order longer than the prefix agrees.
            last = highest if order == len(prefix) + 2 else order
            orders = max(last - max(order, lowest) + 1, 0)
            total = counts.sum() if self.settings.combine == "distributions" else 1
            scores[symbols] += orders * counts / total
        return scores / (scores.sum() or 1)
