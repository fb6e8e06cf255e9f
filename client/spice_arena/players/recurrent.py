"""What the neural players share: an LSTM that reads symbols, and the loop that trains it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spice_arena.players.classes import Classes
from spice_arena.players.events import Events
from spice_arena.players.settings import Settings, setting
from spice_arena.sequences import spans

State = tuple[Tensor, Tensor]
Loss = Callable[[Tensor, NDArray[np.int64]], Tensor]
"""From the LSTM's output before some events, and their indices, to −log P of each."""


@dataclass(frozen=True)
class RecurrentSettings(Settings):
    layers: int = setting(1, 1)
    units: int = setting(256, 1)
    embedding: int = setting(64, 1)
    positions: int = setting(256, 0)
    """How many positions in a sequence get an embedding of their own."""
    classes: int = setting(1024, 0)
    """The most symbols that the network tells apart; 0 is no limit."""
    dropout: float = setting(0.1, 0, 0.99)
    epochs: int = setting(10, 1)
    steps: int = setting(2000, 0)
    """Training stops here if the epochs are not over by then; 0 is no limit."""
    batch: int = setting(32, 1)
    bptt: int = setting(35, 1)
    clip: float = setting(5, 0)
    rate: float = setting(0.008, 0)
    anneal: bool = True
    """Let the learning rate fall to zero over the run."""
    weighted: bool = False
    """Weigh the loss as test prefixes are drawn, so that each sequence counts the same."""
    bfloat16: bool = True
    """Train in bfloat16 if the processor has it."""


TABLE_4: dict[str, Any] = {
    **{"epochs": 20, "units": 256, "batch": 20, "bptt": 35, "clip": 5, "layers": 2},
    **{"embedding": 256, "rate": 0.001, "positions": 0, "classes": 0, "dropout": 0, "steps": 0},
    **{"anneal": False, "bfloat16": False},
}


class Reader(nn.Module):
    """Turns a prefix into a vector."""

    def __init__(self, classes: Classes, settings: RecurrentSettings) -> None:
        super().__init__()
        self.class_of = classes.of
        self.symbols = nn.Embedding(classes.count, settings.embedding)
        self.positions = nn.Embedding(max(settings.positions, 1), settings.embedding)
        nn.init.zeros_(self.positions.weight)
        self.lstm = nn.LSTM(settings.embedding, settings.units, settings.layers)
        self.dropout = settings.dropout

    def forward(
        self, symbols: NDArray[np.integer], positions: NDArray[np.integer], state: State | None
    ) -> tuple[Tensor, State]:
        """Read arrays with a row for each time step and a column for each text."""
        device = self.symbols.weight.device
        places = np.minimum(positions, self.positions.num_embeddings - 1)
        inputs = self.symbols(torch.as_tensor(self.class_of[symbols], device=device))
        inputs = inputs + self.positions(torch.as_tensor(places, device=device))
        outputs, after = self.lstm(inputs, state)
        if self.training and self.dropout:
            # One mask for the whole window is far cheaper to draw than one for each step.
            outputs = outputs * nn.functional.dropout(torch.ones_like(outputs[0]), self.dropout)
        return outputs, after

    def read(self, prefix: Sequence[int]) -> Tensor:
        """Give the vector from which the symbol after the prefix is predicted."""
        text = np.array([len(self.class_of) - 1, *prefix])[:, None]
        outputs, _ = self.forward(text, np.arange(len(text))[:, None], None)
        return outputs[-1, 0]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch within the block, and leave the caller's random numbers as they were."""
    gpu = _gpu()
    devices = range(torch.accelerator.device_count() if gpu else 0)
    with torch.random.fork_rng(devices, device_type=gpu.type if gpu else "cuda"):
        torch.manual_seed(seed)
        yield


def train_network(
    reader: Reader,
    head: nn.Module,
    loss: Loss,
    events: Events,
    settings: RecurrentSettings,
    seed: int,
) -> None:
    """Run Adam with truncated back-propagation through time, on a GPU if there is one.

    The network ends on the CPU, which answers a single prefix sooner and pickles anywhere.
    """
    gpu = _gpu()
    device = gpu or torch.device("cpu")
    network = nn.ModuleList([reader, head]).to(device).train()
    optimiser = torch.optim.Adam(network.parameters(), settings.rate, fused=True)
    half = settings.bfloat16 and gpu is None and has_bfloat16()
    weights = events.test_weights() if settings.weighted else np.ones(len(events), np.float32)
    steps = math.ceil(settings.epochs * len(events) / (settings.batch * settings.bptt))
    steps = min(steps, settings.steps or steps)

    state: State | None = None
    windows = lane_windows(events, settings.batch, settings.bptt, np.random.default_rng(seed))
    for step, window in enumerate(islice(windows, steps)):
        if settings.anneal:
            optimiser.param_groups[0]["lr"] = settings.rate * min(1, 2 * (1 - step / steps))
        positions = events.positions[window]
        if state is not None:
            # A lane that starts a sequence starts from nothing, as every test prefix will.
            carried = torch.as_tensor(positions[0] > 0, device=device)[:, None]
            state = state[0].detach() * carried, state[1].detach() * carried
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            outputs, state = reader(events.symbols[window - 1], positions, state)
            losses = loss(outputs.flatten(0, 1), window.ravel())
        optimiser.zero_grad()
        weighted = losses * torch.as_tensor(weights[window.ravel()], device=device)
        torch.autograd.backward(weighted.mean())
        nn.utils.clip_grad_norm_(network.parameters(), settings.clip or math.inf)
        optimiser.step()
    optimiser.zero_grad()
    network.cpu().eval()


def lane_windows(
    events: Events, lanes: int, length: int, rng: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    """Give event indices without end, a column for each lane. Each lane carries on where it was.

    Shuffled sequences are laid end to end, so that no step is spent on padding.
    """
    starts, lengths = events.offsets[:-1], np.diff(events.offsets)
    repeats = math.ceil(lanes * length / len(events))
    while True:
        order = rng.permutation(np.tile(np.arange(len(starts)), repeats))
        stream = spans(starts[order], lengths[order])
        count = len(stream) // (lanes * length)
        yield from stream[: count * lanes * length].reshape(lanes, count, length).transpose(1, 2, 0)


def _gpu() -> torch.device | None:
    return torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None


def has_bfloat16() -> bool:
    """Tell whether the processor computes in bfloat16 itself. Emulating it is slow."""
    # PyTorch has no public test for this in every version that we allow.
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)())
