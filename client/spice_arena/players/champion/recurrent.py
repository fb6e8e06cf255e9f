"""The LSTM, which finds hidden state that no fixed context shows."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spice_arena.players.champion.codes import CLASSES
from spice_arena.players.champion.descent import Descent, fast_products
from spice_arena.players.champion.stream import Chances, Integers, Stream
from spice_arena.players.events import Events
from spice_arena.players.recurrent import State, lane_windows
from spice_arena.sequences import Sequences

DEPTHS = 96
LANES, UNROLLED = 64, 32
# An answer reads no further back than this, so that its time has a bound.
LONGEST_READ = 256


class Recurrent(nn.Module):
    """Reads symbols with their depths, and scores the class of the next one."""

    def __init__(self, size: int, layers: int, units: int, dropout: float) -> None:
        super().__init__()
        self.classes, self.dropout = min(size, CLASSES), dropout
        self.symbol = nn.Embedding(self.classes, 64)
        self.depth = nn.Embedding(DEPTHS, 64)
        nn.init.zeros_(self.depth.weight)
        self.lstm = nn.LSTM(64, units, layers)
        self.scores = nn.Linear(units, self.classes)

    def forward(
        self, stream: Stream, places: Integers, state: State | None
    ) -> tuple[Tensor, State]:
        """``places`` has a row for each step of time, and a column for each lane."""
        depth = torch.from_numpy(stream.depth[places].clip(max=DEPTHS - 1))
        inputs = self.symbol(self.classes_at(stream, places - 1)) + self.depth(depth)
        hidden, after = self.lstm(self._drop(inputs), state)
        return self._drop(hidden), after

    def classes_at(self, stream: Stream, places: Integers) -> Tensor:
        return torch.from_numpy(stream.symbols[places].astype(np.int64).clip(max=self.classes - 1))

    @torch.no_grad()
    def read_along(self, stream: Stream, chunks: Iterable[Integers]) -> Iterator[Chances]:
        """Predict every place of a stream, in consecutive chunks from its start."""
        state = None
        for places in chunks:
            hidden, state = self(stream, places[:, None], state)
            yield self.scores(hidden[:, 0]).softmax(1).numpy()

    @torch.no_grad()
    def read_up_to(self, stream: Stream, ends: Integers) -> Chances:
        """Predict some places, each from the start of its sequence."""
        reach = stream.depth[ends].clip(max=LONGEST_READ)
        places = np.minimum(ends - reach + np.arange(reach.max() + 1)[:, None], ends)
        hidden, _ = self(stream, places, None)
        chances: Chances = self.scores(hidden[reach, np.arange(len(ends))]).softmax(1).numpy()
        return chances

    def _drop(self, values: Tensor) -> Tensor:
        """Drop the same units at every step of a lane (Gal and Ghahramani, 2016)."""
        if not self.training:
            return values
        return values * functional.dropout(torch.ones_like(values[0]), self.dropout)


def train_recurrent(
    train: Sequences, steps: int, layers: int, units: int, rng: np.random.Generator
) -> Recurrent:
    """Train on shuffled sequences, laid end to end in parallel lanes so that nothing is padded."""
    wanted = steps * LANES * UNROLLED
    epochs = wanted / (len(train.symbols) + len(train))
    # The more often the same data comes round, the more the network must be kept from memorising.
    restraint = float(np.clip(np.log2(epochs) / 4, 0.1, 1))
    network = Recurrent(train.alphabet_size, layers, units, dropout=0.3 * restraint)
    stream = Stream.of(train)
    windows = lane_windows(Events.of(train), LANES, UNROLLED, rng)

    matrices = [weights for weights in network.lstm.parameters() if weights.ndim == 2]
    rate, decay = 0.04 + 0.07 * restraint, 0.15 * restraint
    descent = Descent(network, matrices, steps, adam_rate=0.02, muon_rate=rate, decay=decay)
    state: State | None = None
    for places in islice(windows, steps):
        if state is not None:
            # A lane that starts a sequence starts from nothing, as every test prefix will.
            carried = torch.from_numpy(stream.depth[places[0], None] > 0)
            state = state[0].detach() * carried, state[1].detach() * carried
        following = network.classes_at(stream, places.ravel())
        with fast_products():
            hidden, state = network(stream, places, state)
            loss = functional.cross_entropy(network.scores(hidden).flatten(0, 1), following)
        descent.step(loss)
    return network.eval()
