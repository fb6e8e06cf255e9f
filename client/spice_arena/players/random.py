"""The floor to beat: a ranking drawn at random (the ``rand`` column of Sato et al. 2016)."""

from collections.abc import Sequence

import numpy as np

from spice_arena.players.base import Player, Scores
from spice_arena.players.settings import checked_seed
from spice_arena.sequences import Sequences


class Random(Player):
    """Learns only the size of the alphabet."""

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = checked_seed(seed)

    def fit(self, train: Sequences) -> None:
        self._size = train.alphabet_size + 1
        self._rng = np.random.default_rng(self.seed)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        weights = self._rng.random(self._size)
        weights /= weights.sum()
        return weights
