"""One player for every problem. It stacks its parts by cross-validation.

1. The training file is dealt into folds (folds.py).
2. Each LSTM is trained without one fold (recurrent.py).
3. The prefixes of a fold are looked up in an index of the other folds (contexts.py, neighbours.py),
   and what is found is laid out for about twenty candidates (evidence.py).
4. The judge learns from that evidence which candidate follows (judge.py).
5. The index is built again from the whole file.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch

from spice_arena.errors import ModelError
from spice_arena.players.base import Scores
from spice_arena.players.champion.codes import Codes
from spice_arena.players.champion.evidence import Index
from spice_arena.players.champion.folds import FOLDS, practice, split
from spice_arena.players.champion.judge import SOURCES, train_judge
from spice_arena.players.champion.recurrent import LANES, UNROLLED, Recurrent, train_recurrent
from spice_arena.players.champion.stream import Stream
from spice_arena.players.recurrent import seeded
from spice_arena.players.settings import PresetPlayer, Settings, setting
from spice_arena.sequences import Sequences

PARTS = (*SOURCES, "lstm")


@dataclass(frozen=True)
class ChampionSettings(Settings):
    steps: int = setting(3900, 1)
    """The steps of all LSTMs together."""
    effort: float = setting(3, 0.01)
    """An LSTM's steps for each square root of the training symbols. Steps left over train more."""
    epochs: int = setting(32, 1)
    networks: int = setting(3, 1, FOLDS)
    layers: int = setting(2, 1)
    units: int = setting(160, 1)
    prefixes: int = setting(300_000, 1)
    """How many held-out prefixes the judge learns from."""
    judge_steps: int = setting(2400, 1)
    judge_epochs: int = setting(3, 1)
    symbols: int = setting(4_500_000, 100, 8_000_000)
    """A larger training file is thinned to about this size, which bounds time and memory."""


class Champion(PresetPlayer[ChampionSettings]):
    """Gives probabilities. It trains on the processor even if there is a GPU."""

    PRESETS: ClassVar = {"default": ChampionSettings()}

    def fit(self, train: Sequences) -> None:
        if len(train) < 2:
            raise ModelError("the champion holds training sequences out, so it needs two or more")
        settings, rng = self.settings, np.random.default_rng(self.seed)
        train = _thinned(train, settings.symbols)
        self._codes = Codes(train)
        coded = self._codes.encode(train)
        self._stream = Stream.of(coded)
        with seeded(self.seed):
            self._networks = self._train_networks(coded, rng)
            self._judge = train_judge(
                practice(coded, self._codes, self._networks, settings.prefixes, rng),
                settings.judge_steps,
                settings.judge_epochs,
            )
        self._index = Index(self._stream, self._codes)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        scores: Scores = self.predict(Sequences.of([prefix], self._codes.alphabet_size))[0]
        return scores

    @torch.inference_mode()
    def predict(self, prefixes: Sequences, parts: Collection[str] = PARTS) -> Scores:
        """Give a row of probabilities for each prefix, from all of PARTS or from only some."""
        codes = self._codes
        stream = Stream.of(codes.encode(prefixes))
        ends = prefixes.offsets[1:] + np.arange(len(prefixes))
        if "lstm" in parts:
            opinion = np.mean([lstm.read_up_to(stream, ends) for lstm in self._networks], axis=0)
            table = (opinion[:, codes.classes] + 1e-12) * codes.shares
        else:
            opinion, table = None, np.tile(codes.counts, (len(ends), 1))
        heard = torch.tensor([[source in parts for source in SOURCES]])
        if heard.any():
            evidence = self._index.evidence(stream.pasts(ends), opinion)
            verdict = self._judge(evidence, heard.float())[opinion is not None].exp().numpy()
            # The last slot is for all other symbols, which keep their proportions.
            np.put_along_axis(table, evidence.candidates.numpy(), 0, axis=1)
            table *= verdict[:, -1:] / (table.sum(axis=1, keepdims=True) + 1e-30)
            np.put_along_axis(table, evidence.candidates.numpy(), verdict[:, :-1], axis=1)
        return codes.decode(table)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the index out: it is hundreds of times the size of the data, and quick to build."""
        return {name: value for name, value in vars(self).items() if name != "_index"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_stream" in state:
            self._index = Index(self._stream, self._codes)

    def _train_networks(self, coded: Sequences, rng: np.random.Generator) -> list[Recurrent]:
        """Train one LSTM on a large file, or several on a small one: the nth without fold n."""
        settings = self.settings
        size = len(self._stream)
        enough = min(settings.effort * math.sqrt(size), settings.epochs * size / (LANES * UNROLLED))
        steps = min(math.ceil(enough), settings.steps)
        count = min(settings.steps // steps, settings.networks, len(coded))
        return [
            train_recurrent(split(coded, fold)[0], steps, settings.layers, settings.units, rng)
            for fold in range(count)
        ]


def _thinned(train: Sequences, symbols: int) -> Sequences:
    """Keep evenly spaced sequences, and at least two."""
    count = len(train) * symbols // (len(train.symbols) + len(train))
    if count >= len(train):
        return train
    rows = np.linspace(0, len(train) - 1, max(count, 2)).astype(np.int64)
    return train.take(rows, train.lengths[rows].clip(max=symbols // 2))
