"""What every built-in player is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spice_arena.sequences import Sequences

Scores = NDArray[np.float64]


class Player(ABC):
    """A learner. Its settings are keyword arguments, ``seed`` among them; fitted, it pickles."""

    @abstractmethod
    def fit(self, train: Sequences) -> None:
        """Learn from whole sequences."""

    @abstractmethod
    def __call__(self, prefix: Sequence[int]) -> Scores:
        """Score each symbol as the next one, the end last: probabilities, if the method has any."""
