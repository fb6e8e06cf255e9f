"""The recurrent language model of Sato, Chubachi and Diptarama (2016), section 2.3 and Table 4.

An LSTM reads the prefix into a vector h, and one fully connected layer predicts what follows:

    P(· | prefix) = softmax(W h + b).

The paper's two layers and twenty epochs take hours on a processor. The default has one layer and
a set number of steps. It is also told its position in the sequence, which the paper's network
spends many epochs learning to count.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spice_arena.players.base import Scores
from spice_arena.players.classes import Classes
from spice_arena.players.events import Events
from spice_arena.players.recurrent import TABLE_4, Reader, RecurrentSettings, seeded, train_network
from spice_arena.players.settings import PresetPlayer
from spice_arena.sequences import Sequences


class Lstm(PresetPlayer[RecurrentSettings]):
    """Trains on a GPU if there is one."""

    PRESETS: ClassVar = {"default": RecurrentSettings(), "paper": RecurrentSettings(**TABLE_4)}

    def fit(self, train: Sequences) -> None:
        events = Events.of(train)
        self._classes = Classes(events, self.settings.classes)

        def loss(outputs: Tensor, chosen: NDArray[np.int64]) -> Tensor:
            truth = torch.as_tensor(self._classes.of[events.symbols[chosen]], device=outputs.device)
            return nn.functional.cross_entropy(self._head(outputs), truth, reduction="none")

        with seeded(self.seed):
            self._reader = Reader(self._classes, self.settings)
            self._head = nn.Linear(self.settings.units, self._classes.count)
            train_network(self._reader, self._head, loss, events, self.settings, self.seed)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        with torch.inference_mode():
            logits = self._head(self._reader.read(prefix))
            return self._classes.spread(logits.double().softmax(0).numpy())
