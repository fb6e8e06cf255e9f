"""The organisers' spectral baseline: a weighted automaton from a Hankel matrix.

See Balle, Eyraud, Luque, Quattoni and Verwer (2016), section 4, and Table 2 of Sato et al. The
matrix H has a row for each string u, a column for each string v, and H[u, v] counts u v:

    classic   as a whole sequence          prefix   at the start of a sequence
    suffix    at the end of a sequence     factor   anywhere

H_a counts u a v in the same way. From the truncated singular value decomposition H ≈ U D Vᵀ, the
automaton's matrix for the symbol a is

    A_a = D⁻¹ Uᵀ H_a V,

and the weight of a prefix extended by a is α A_{s1} … A_{sn} ω_a. We estimate α from how sequences
start, and ω_a from where a follows. That suits all four versions, and needs no matrix inverse.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import svds

from spice_arena.players.base import Scores
from spice_arena.players.counts import count_grams
from spice_arena.players.events import Events
from spice_arena.players.settings import PresetPlayer, Settings, one_of, setting
from spice_arena.sequences import Sequences, offsets_of

Matrix = NDArray[np.float64]
CHUNK = 2**16


@dataclass(frozen=True)
class SpectralSettings(Settings):
    version: str = one_of("factor", "classic", "prefix", "suffix")
    rank: int = setting(40, 1)
    rows: int = setting(4, 0, 100)
    """The length of the longest u."""
    columns: int = setting(4, 0, 100)
    """The length of the longest v."""
    basis: int = setting(2000, 0)
    """Keep only this many of the commonest u, and of the commonest v; 0 keeps all."""
    scaled: bool = True
    """Divide rows and columns by the root of their count, or the commonest would fill the rank."""


class Spectral(PresetPlayer[SpectralSettings]):
    """Weights can be negative. Those count as zero, and the rest are scaled to sum to 1."""

    PRESETS: ClassVar = {
        "default": SpectralSettings(),
        "paper": SpectralSettings("classic", rank=17, rows=20, columns=20, basis=0, scaled=False),
        "organisers": SpectralSettings("factor", rank=4, rows=4, columns=4, basis=0, scaled=False),
    }

    def fit(self, train: Sequences) -> None:
        settings, events = self.settings, Events.of(train)
        before = _before(events, settings.rows, settings.version in ("classic", "prefix"), settings)
        after = _after(events, settings.version in ("classic", "suffix"), settings)
        left, right = _factorise(before.T @ after, settings.rank, self.seed)

        rank = right.shape[1]
        self._initial = after[events.offsets[:-1]].sum(axis=0) @ right
        self._anywhere = after.sum(axis=0) @ right
        self._next = np.zeros((rank, events.size))
        self._transitions: dict[int, Matrix] = {}
        by_symbol = np.argsort(events.symbols, kind="stable")
        for symbol, (start, stop) in enumerate(pairwise(offsets_of(np.bincount(events.symbols)))):
            for first in range(start, stop, CHUNK):
                places = by_symbol[first : min(first + CHUNK, stop)]
                states = before[places] @ left
                self._next[:, symbol] += states.sum(axis=0)
                if symbol != events.mark:
                    matrix = self._transitions.setdefault(symbol, np.zeros((rank, rank)))
                    matrix += states.T @ (after[places + 1] @ right)

    def __call__(self, prefix: Sequence[int]) -> Scores:
        state = self._initial
        for symbol in prefix:
            state = state @ self._transitions[symbol] if symbol in self._transitions else 0 * state
            # Only the direction matters. Where the automaton has no way on, it forgets the past.
            length = (state @ state) ** 0.5
            state = state / length if length else self._anywhere
        weights = state @ self._next
        scores: Scores = np.maximum(weights if weights.sum() >= 0 else -weights, 0)
        return scores / (scores.sum() or 1)


def _before(events: Events, longest: int, anchored: bool, settings: SpectralSettings) -> csr_array:
    """Mark the strings of the basis that end just before each event: a row for each event."""
    blocks = []
    counted: list[NDArray[np.int64]] = []
    for length, grams in enumerate(count_grams(events, longest + 1)):
        positions = events.positions[grams.ends]
        fits = positions == length if anchored else positions >= length
        counts = np.bincount(grams.contexts[fits], minlength=int(grams.contexts.max()) + 1)
        kept = _commonest(counts, settings.basis)
        column_of = np.full(len(counts), -1, dtype=np.int32)
        column_of[kept] = np.arange(len(kept)) + sum(map(len, counted))
        fits &= column_of[grams.contexts] >= 0
        blocks.append(
            np.stack((grams.ends[fits].astype(np.int32), column_of[grams.contexts[fits]]))
        )
        counted.append(counts[kept])
    counts, (rows, columns) = np.concatenate(counted), np.concatenate(blocks, axis=1)
    kept = _commonest(counts, settings.basis)
    marks = csr_array((np.ones(len(rows)), (rows, columns)), (len(events), len(counts)))[:, kept]
    return marks @ diags_array(counts[kept] ** -0.5) if settings.scaled else marks


def _after(events: Events, anchored: bool, settings: SpectralSettings) -> csr_array:
    """Mark the strings that start at each event, by reading every sequence backwards."""
    lasts = np.repeat(events.offsets[1:] - 1, np.diff(events.offsets))
    mirror = lasts - events.positions
    backwards = replace(events, symbols=events.symbols[mirror - 1])
    return _before(backwards, settings.columns, anchored, settings)[mirror]


def _commonest(counts: NDArray[np.int64], limit: int) -> NDArray[np.int64]:
    seen = np.flatnonzero(counts)
    return seen[np.argsort(-counts[seen], kind="stable")[: limit or None]]


def _factorise(hankel: csr_array, rank: int, seed: int) -> tuple[Matrix, Matrix]:
    """Give U D⁻¹ and V, at ``rank`` or at the matrix's own rank if that is lower."""
    if not hankel.nnz:
        return np.zeros((hankel.shape[0], 0)), np.zeros((hankel.shape[1], 0))
    if rank < min(hankel.shape):
        left, values, right = svds(hankel, rank, rng=np.random.default_rng(seed))
    else:
        left, values, right = np.linalg.svd(hankel.toarray(), full_matrices=False)
    kept = values > 1e-7 * values.max()
    return np.ascontiguousarray(left[:, kept] / values[kept]), np.ascontiguousarray(right[kept].T)
