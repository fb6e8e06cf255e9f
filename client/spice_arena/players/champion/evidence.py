"""For each prefix, a short list of candidates and everything that speaks for each of them."""

from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spice_arena.players.champion.codes import Codes
from spice_arena.players.champion.contexts import Contexts
from spice_arena.players.champion.neighbours import Matches, Neighbours, echoes, similarity
from spice_arena.players.champion.stream import Chances, Integers, Pasts, Stream

CANDIDATES = 22
# Counts are kept as bytes: this many steps to each factor of e.
LOG_STEPS = 16


class Evidence(NamedTuple):
    """Every field has a row per prefix. Where one has a slot too many, that is "none of these"."""

    depth: Tensor
    recent: Tensor
    candidates: Tensor
    # Logarithms, with a last axis over the count experts.
    counts: Tensor
    totals: Tensor
    kinds: Tensor
    # The Matches in training, then those in the prefix itself, and the slot that each speaks for.
    bits: Tensor
    shifts: Tensor
    slots: Tensor
    # The LSTM's probability of each slot, or all zeros where it cannot be asked.
    opinion: Tensor

    @classmethod
    def join(cls, pieces: list[Self]) -> Self:
        return cls(*(torch.cat(field) for field in zip(*pieces, strict=True)))

    def take(self, rows: Tensor) -> Self:
        return type(self)(*(field.index_select(0, rows) for field in self))


class Index:
    """The count experts and the neighbours of one set of training sequences."""

    def __init__(self, stream: Stream, codes: Codes) -> None:
        self._codes = codes
        self._contexts = Contexts(stream, codes.size)
        self._neighbours = Neighbours(stream, codes.size)

    def evidence(self, pasts: Pasts, opinion: Chances | None) -> Evidence:
        """Look prefixes up. ``opinion`` is the LSTM's probability of every class."""
        near, own = self._neighbours.find(pasts), echoes(pasts)
        candidates = self._shortlist(near, own, opinion)
        on_slots = np.zeros((len(pasts), candidates.shape[1] + 1), dtype=np.float32)
        if opinion is not None:
            on_slots[:, :-1] = np.take_along_axis(opinion, self._codes.classes[candidates], axis=1)
            on_slots[:, :-1] *= self._codes.shares[candidates]
            on_slots[:, -1] = (1 - on_slots.sum(axis=1)).clip(min=0)
        fields = (
            pasts.depth,
            pasts.recent[:, :2].astype(np.int32),
            candidates,
            *map(_logarithm, self._contexts.count(pasts, candidates)),
            np.stack((near.bits, own.bits), axis=1).view(np.int32),
            np.stack((near.shift, own.shift), axis=1).clip(-127, 127).astype(np.int8),
            slots_of(np.stack((near.following, own.following), axis=1), candidates),
            on_slots,
        )
        return Evidence(*(torch.from_numpy(np.ascontiguousarray(field)) for field in fields))

    def _shortlist(self, near: Matches, own: Matches, opinion: Chances | None) -> Integers:
        """Let neighbours, the prefix and the LSTM vote, and fill up with the commonest symbols."""
        rows, kept = len(near.bits), min(CANDIDATES, self._codes.size)
        commonest = np.tile(np.arange(kept, dtype=np.int32), (rows, 1))
        if kept == self._codes.size:
            return commonest
        closeness = similarity(near.bits).astype(np.float32)
        ballots = [
            (commonest, np.broadcast_to(0.02 / np.arange(2, kept + 2), commonest.shape)),
            (near.following, 0.005 + 0.1 * np.exp((closeness - closeness[:, -1:]) / 3)),
            (own.following, 0.004 + 0.004 * similarity(own.bits)),
        ]
        if opinion is not None:
            votes, favourites = torch.from_numpy(opinion).topk(kept)
            ballots.append(
                (favourites.numpy(), 2 * votes.numpy() * self._codes.shares[favourites.numpy()])
            )
        symbols, weights = (np.hstack(part) for part in zip(*ballots, strict=True))
        return _most_voted(symbols, weights, kept)


def slots_of(symbols: Integers, candidates: Integers) -> NDArray[np.uint8]:
    """Give each symbol's place among its row's candidates, or one past the last."""
    flat = symbols.reshape(len(symbols), -1)
    from_end = np.zeros(flat.shape, dtype=np.uint8)
    for slot, candidate in enumerate(candidates.astype(symbols.dtype).T):
        from_end += (flat == candidate[:, None]) * np.uint8(candidates.shape[1] - slot)
    return np.reshape(candidates.shape[1] - from_end, symbols.shape)


def _most_voted(symbols: Integers, weights: NDArray[np.floating], kept: int) -> Integers:
    order = symbols.argsort(axis=1)
    symbols = np.take_along_axis(symbols, order, axis=1)
    firsts = np.flatnonzero(np.diff(symbols, axis=1, prepend=-1))
    votes = np.zeros(symbols.shape)
    votes.flat[firsts] = np.add.reduceat(np.take_along_axis(weights, order, 1).ravel(), firsts)
    winners = np.take_along_axis(symbols, votes.argsort(axis=1)[:, -kept:], axis=1)
    return np.sort(winners, axis=1).astype(np.int32)


def _logarithm(counts: Integers) -> NDArray[np.uint8]:
    return np.asarray(np.log1p(counts, dtype=np.float32) * LOG_STEPS + 0.5, dtype=np.uint8)
