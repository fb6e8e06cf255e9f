"""The judge: a small network that weighs the evidence and gives each candidate a probability.

It first decides from the counts and matches alone, which it can practise on every fold. Then it
hears the LSTM and decides again, which it can practise only on the folds that an LSTM never saw.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spice_arena.players.champion.contexts import CONTEXTS
from spice_arena.players.champion.descent import Descent, fast_products
from spice_arena.players.champion.evidence import LOG_STEPS, Evidence
from spice_arena.players.champion.neighbours import COMPARED, similarity

# The kinds of evidence that the judge can be asked to do without.
SOURCES = ("counts", "neighbours", "echoes")
BATCH = 256
WIDTH, HEADS, NOTES = 64, 4, 16
# Symbols and depths beyond these share one embedding.
SYMBOLS, DEPTHS = 256, 64


class Practice(NamedTuple):
    """Held-out prefixes: the evidence, the slot of the symbol that followed, and a weight."""

    evidence: Evidence
    answers: Tensor
    weights: Tensor


class Attention(nn.Module):
    """Learns which patterns of agreement make an earlier place worth listening to."""

    def __init__(self) -> None:
        super().__init__()
        self.pattern = nn.Linear(COMPARED + 8, 32)
        self.crowd = nn.Linear(COMPARED + 8 + WIDTH, 32)
        self.score = nn.Linear(32, HEADS)
        # Learning starts from the rough similarity, which each head heeds to a different degree.
        self.heed = nn.Parameter(torch.linspace(0, 0.6, HEADS)[:, None])

    def forward(
        self, bits: Tensor, shifts: Tensor, slots: Tensor, about: Tensor, count: int
    ) -> Tensor:
        """Give each of ``count`` candidates two measures of its share of each head's votes."""
        flags = _flags(bits, shifts).to(about.dtype)
        # Agreeing where all the others agree too says little, so each match sees the average.
        crowd = self.crowd(torch.cat((flags.mean(1), about), 1))
        learnt = self.score((self.pattern(flags) + crowd[:, None]).relu_())
        rough = torch.from_numpy(similarity(bits.numpy().view(np.uint32))).float()[:, None]
        logits = learnt.mT.float().contiguous() + self.heed * (rough - 6) - 30 * (rough == 0)

        votes = logits.softmax(2) * rough.any(2, keepdim=True)
        shares = votes.new_zeros(len(bits), HEADS, count + 1)
        shares = shares.scatter_add(2, slots.long()[:, None].expand_as(votes), votes)[..., :count]
        strength = (logits.logsumexp(2, keepdim=True) / 4).sigmoid()
        return torch.cat(((100 * shares).log1p() / 3, 4 * shares * strength), 1).mT


class Judge(nn.Module):
    """The constants that scale its inputs only bring each to a size of about one."""

    def __init__(self) -> None:
        super().__init__()
        experts = len(CONTEXTS)
        self.embed = nn.Embedding(3 * SYMBOLS + DEPTHS, WIDTH)
        nn.init.normal_(self.embed.weight, std=0.05)
        self.about = nn.Linear(3 * experts, WIDTH)
        self.attentions = nn.ModuleList([Attention(), Attention()])
        self.candidate = nn.Linear(2 * experts + 4 * HEADS, WIDTH)
        self.situation = nn.Linear(WIDTH, WIDTH)
        self.field = nn.Linear(2 * WIDTH, 1 + WIDTH)
        self.compared = nn.Linear(WIDTH, WIDTH)
        self.verdict = nn.Linear(WIDTH, 1 + NOTES)
        self.gates = nn.Sequential(nn.Linear(8 + NOTES, 32), nn.ReLU(), nn.Linear(32, 3))

    def forward(self, evidence: Evidence, heard: Tensor) -> tuple[Tensor, Tensor]:
        """Give log-probabilities of the slots: before hearing the LSTM, and after.

        ``heard`` has a column for each of SOURCES: 1 to use it, 0 to do without.
        """
        about, hidden = self._read(evidence, heard)
        # Each candidate is then set against the whole field, which also scores "none of these".
        field = self.field(torch.cat((hidden.mean(1), about), 1))
        hidden = hidden + (self.compared(hidden) + field[:, None, 1:]).relu_()
        verdict = self.verdict(hidden).float()
        first = torch.cat((verdict[..., 0], field[:, :1].float()), 1).log_softmax(1)
        notes = functional.pad(verdict[..., 1:], (0, 0, 0, 1))
        return first, self._hear_lstm(first.detach(), evidence.opinion, notes)

    def _read(self, evidence: Evidence, heard: Tensor) -> tuple[Tensor, Tensor]:
        """Give one vector about each prefix, and one about each of its candidates."""
        scale = heard[:, :1] / LOG_STEPS
        counts, totals = evidence.counts * scale[:, None], evidence.totals * scale
        about = self.about(torch.cat((totals / 4, evidence.kinds * scale / 2, totals.sign()), 1))
        recent = evidence.recent.clamp(max=SYMBOLS - 1) + torch.tensor([SYMBOLS, 2 * SYMBOLS])
        depth = evidence.depth.clamp(max=DEPTHS - 1) + 3 * SYMBOLS
        about = (
            about + self.embed(torch.column_stack((recent, depth))).sum(1).type_as(about)
        ).relu()

        # The square root of each relative frequency, under which small ones stay apart.
        features = [counts / 4, 2 * ((counts - totals[:, None]) / 2).exp() * counts.sign()]
        for source, attend in enumerate(self.attentions):
            bits = evidence.bits[:, source] * heard[:, 1 + source, None].int()
            shifts, slots = evidence.shifts[:, source], evidence.slots[:, source]
            features.append(attend(bits, shifts, slots, about, counts.shape[1]))
        hidden = self.candidate(torch.cat([part.type_as(about) for part in features], 2))
        identity = self.embed(evidence.candidates.clamp(max=SYMBOLS - 1)).type_as(about)
        return about, (hidden + identity + self.situation(about)[:, None]).relu_()

    def _hear_lstm(self, first: Tensor, opinion: Tensor, notes: Tensor) -> Tensor:
        """Blend log-linearly, with weights that depend on the candidate and on who is surer."""
        logs = torch.stack((first.clamp(min=-12), (opinion + 1e-5).log()), 2)
        chances = logs.exp()
        entropies = -(chances * logs).sum(1, keepdim=True).expand_as(logs)
        peaks = chances.amax(1, keepdim=True).expand_as(logs)
        features = torch.cat((logs / 4, 2 * chances, entropies / 2, peaks, notes), 2)
        gates: Tensor = self.gates(features).float()
        return (((0.5 + gates[..., :2] / 4) * logs).sum(2) + gates[..., 2]).log_softmax(1)


def train_judge(practice: Practice, steps: int, epochs: int) -> Judge:
    """Minimise the cross-entropy of both verdicts, until the steps or the epochs run out."""
    evidence, answers, weights = practice
    steps = min(steps, math.ceil(epochs * len(answers) / BATCH))
    rounds = math.ceil(steps * BATCH / len(answers))
    order = torch.cat([torch.randperm(len(answers)) for _ in range(rounds)])

    judge = Judge()
    layers = [layer for layer in judge.modules() if isinstance(layer, nn.Linear)]
    matrices = [layer.weight for layer in layers if layer.out_features > HEADS]
    descent = Descent(judge, matrices, steps, adam_rate=0.007, muon_rate=0.03, decay=0.03)
    for rows in order[: steps * BATCH].view(steps, BATCH):
        batch = evidence.take(rows)
        # Now and then a source is withheld, so that the judge can also be scored without it.
        heard = (torch.rand(BATCH, len(SOURCES)) > 0.03).float()
        with fast_products():
            first, second = judge(batch, heard)
        both = first + second * batch.opinion.any(1, keepdim=True)
        descent.step(-(both.gather(1, answers[rows, None])[:, 0] * weights[rows]).mean())
    return judge.eval()


def _flags(bits: Tensor, shifts: Tensor) -> Tensor:
    """Spell out each match: where it agrees, its shift in binary, and if that is zero or small."""
    size = np.abs(shifts.numpy()).view(np.uint8)
    place = size.clip(max=63) | (size == 0) * np.uint8(64) | (size <= 3) * np.uint8(128)
    packed = np.dstack((bits.contiguous().numpy()[..., None].view(np.uint8), place))
    return torch.from_numpy(np.unpackbits(packed).reshape(*bits.shape, -1))
