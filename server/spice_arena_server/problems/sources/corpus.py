"""Sequences with a label for each symbol."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spice_arena.sequences import Sequences

OTHER = "<other>"


@dataclass(frozen=True)
class Corpus:
    """``what`` says what a sequence and a symbol are, in words that teams may read."""

    sequences: Sequences
    labels: list[str] | None
    what: str
    notes: list[str] = field(default_factory=list)
    open_to_teams: bool = False

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]], what: str) -> Self:
        """Number the labels in their sorted order, and leave out empty rows."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        symbols, offsets = array("i"), array("q", [0])
        for row in rows:
            symbols.extend(map(numbers.__getitem__, row))
            if len(symbols) > offsets[-1]:
                offsets.append(len(symbols))
        flat = np.frombuffer(symbols, dtype=np.int32)
        met = cls(Sequences(flat, np.array(offsets), len(numbers)), list(numbers), what)
        return met._renumbered(np.array([numbers[label] for label in sorted(numbers)], dtype=int))

    def shuffled(self, rng: np.random.Generator) -> Self:
        """Number the symbols at random, so that their order says nothing of what they are."""
        return self._renumbered(rng.permutation(self.sequences.alphabet_size))

    def limited_to(self, size: int) -> Self:
        """Keep the commonest symbols, and fold the rest into a last one."""
        before = self.sequences.alphabet_size
        if before <= size:
            return self
        counts = np.bincount(self.sequences.symbols, minlength=before)
        kept = np.sort(np.argsort(-counts, kind="stable")[: size - 1])
        share = 1 - counts[kept].sum() / max(1, counts.sum())
        note = f"the {before - len(kept):,} rarest symbols, {share:.1%} of the data, became {OTHER}"
        return replace(self._renumbered(kept), notes=[*self.notes, note])

    def _renumbered(self, order: NDArray[np.integer]) -> Self:
        """Make ``order[i]`` symbol i. Symbols that it lacks share the next number."""
        old = self.sequences
        numbers = np.full(old.alphabet_size, len(order), dtype=np.int32)
        numbers[order] = np.arange(len(order))
        rest = [OTHER] if len(order) < old.alphabet_size else []
        labels = self.labels and [self.labels[symbol] for symbol in order.tolist()] + rest
        sequences = Sequences(numbers[old.symbols], old.offsets, len(order) + len(rest))
        return replace(self, sequences=sequences, labels=labels)
