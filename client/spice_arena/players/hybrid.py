"""The neural/n-gram hybrid of Sato, Chubachi and Diptarama (2016), section 2.4.

It follows Neubig and Dyer (2016). The prediction is a mixture,

    p = D λ,

where the columns of D are the N unsmoothed n-gram distributions after the prefix and then the
identity matrix, and an LSTM gives the weights λ. So the network may trust an n-gram, or name a
symbol itself. Block dropout hides the n-gram columns from some of the training events: they are
good from the start, and the network would otherwise never learn to predict without them.

Two things come from Neubig and Dyer. The weights of the n-grams also depend on how much evidence
each has. And training uses counts that leave out the event's own part of the data, since a long
n-gram always looks right on the data that it was counted from.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spice_arena.players.base import Scores
from spice_arena.players.classes import Classes
from spice_arena.players.counts import CountTable, Grams, count_grams
from spice_arena.players.events import Events
from spice_arena.players.recurrent import TABLE_4, Reader, RecurrentSettings, seeded, train_network
from spice_arena.players.settings import PresetPlayer, setting
from spice_arena.sequences import Sequences

FOLDS = 10
# Stands for log 0. True infinity would make gradients NaN.
NEVER = -1e4


@dataclass(frozen=True)
class HybridSettings(RecurrentSettings):
    order: int = setting(5, 1, 100)
    """The paper's N: it tried 3, 5 and 22."""
    block_dropout: float = setting(0.5, 0, 1)


class Mixer(nn.Module):
    """Gives log λ: first for the n-grams, then for the classes of symbols."""

    def __init__(self, units: int, order: int, classes: int) -> None:
        super().__init__()
        self.order = order
        self.from_reader = nn.Linear(units, order + classes)
        self.from_evidence = nn.Sequential(
            nn.Linear(2 * order, 64), nn.ReLU(), nn.Linear(64, order)
        )

    def forward(self, outputs: Tensor, evidence: Tensor) -> Tensor:
        """``evidence`` has, by order, log(1 + x) of the context's count and distinct successors."""
        logits = self.from_reader(outputs).float()
        ngrams = logits[:, : self.order] + self.from_evidence(evidence.flatten(1) / 4)
        ngrams = ngrams.masked_fill(evidence[:, :, 0] == 0, NEVER)
        return torch.cat((ngrams, logits[:, self.order :]), dim=1).log_softmax(1)


class Hybrid(PresetPlayer[HybridSettings]):
    """Trains on a GPU if there is one."""

    PRESETS: ClassVar = {"default": HybridSettings(), "paper": HybridSettings(**TABLE_4)}

    def fit(self, train: Sequences) -> None:
        events, order = Events.of(train), self.settings.order
        self._classes = Classes(events, self.settings.classes)
        self._table = CountTable(events)
        held_out = np.zeros((order, len(events), 3), dtype=np.float16)
        for length, grams in enumerate(count_grams(events, order)):
            self._table.add_order(grams.keys, grams.counts)
            _hold_out(grams, events, held_out[length])

        def loss(outputs: Tensor, chosen: NDArray[np.int64]) -> Tensor:
            device, truth = outputs.device, events.symbols[chosen]
            known = torch.as_tensor(held_out[:, chosen], device=device).float().transpose(0, 1)
            kept = torch.rand(len(chosen), 1, 1, device=device) >= self.settings.block_dropout
            log_weights = self._mixer(outputs, known[:, :, 1:] * kept)
            column = torch.as_tensor(order + self._classes.of[truth, None], device=device)
            share = torch.as_tensor(self._classes.shares[truth, None].astype(np.float32))
            own = log_weights.gather(1, column) + share.to(device).log()
            return -torch.cat((log_weights[:, :order] + known[:, :, 0], own), dim=1).logsumexp(1)

        with seeded(self.seed):
            self._reader = Reader(self._classes, self.settings)
            self._mixer = Mixer(self.settings.units, order, self._classes.count)
            train_network(self._reader, self._mixer, loss, events, self.settings, self.seed)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        order = self.settings.order
        following = list(self._table.following(prefix))
        sizes = np.zeros((1, order, 2), dtype=np.float32)
        sizes[0, : len(following)] = [(counts.sum(), len(counts)) for _, counts in following]
        with torch.inference_mode():
            log_weights = self._mixer(self._reader.read(prefix)[None], torch.tensor(sizes).log1p())
            weights = log_weights[0].double().softmax(0).numpy()
        scores = self._classes.spread(weights[order:])
        for weight, (symbols, counts) in zip(weights, following, strict=False):
            scores[symbols] += weight * counts / counts.sum()
        return scores


def _hold_out(grams: Grams, events: Events, into: NDArray[np.float16]) -> None:
    """Fill in, for each event, what the other folds know of its context.

    That is the log-probability of the event, then the two figures of evidence. Folds are runs of
    whole sequences, because neighbours in a training file are often near copies.
    """
    context_of = grams.keys // events.size
    totals, distinct = np.bincount(context_of, grams.counts), np.bincount(context_of)
    borders = events.offsets[np.linspace(0, len(events.offsets) - 1, FOLDS + 1).astype(int)]
    for start, stop in pairwise(grams.ends.searchsorted(borders)):
        numbers, contexts = grams.numbers[start:stop], grams.contexts[start:stop]
        own = np.bincount(numbers)[numbers]
        count = grams.counts[numbers] - own
        total = totals[contexts] - np.bincount(contexts)[contexts]
        lost = np.bincount(contexts, (count == 0) / own)[contexts].round()
        log_probability = np.log(np.maximum(count, 1) / np.maximum(total, 1))
        into[grams.ends[start:stop]] = np.column_stack(
            (
                np.where(count > 0, log_probability, NEVER),
                np.log1p(total),
                np.log1p(distinct[contexts] - lost),
            )
        )
