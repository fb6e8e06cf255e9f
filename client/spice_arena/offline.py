"""Predicting and scoring with no server."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spice_arena.errors import FormatError, SpiceError
from spice_arena.formats import read_rankings, read_sequences, read_targets
from spice_arena.metric import Scorer, margin
from spice_arena.models.recipe import Recipe
from spice_arena.ranking import as_five
from spice_arena.sequences import Sequences
from spice_arena.terminal import note, progress
from spice_arena.text import read_bytes

MAX_HELD_OUT = 5000


@dataclass(frozen=True)
class Evaluation:
    """NDCG@5 over some prefixes, and half the width of its 95% interval."""

    score: float
    margin: float
    prefixes: int

    def __float__(self) -> float:
        return self.score

    def __str__(self) -> str:
        return f"{self.score:.4f} ± {self.margin:.4f} on {self.prefixes:,} prefixes"


def load_sequences(path: str | Path) -> Sequences:
    """Read a training or prefix file."""
    return read_sequences(read_bytes(Path(path)), str(path))


def evaluate(
    model: object,
    train: Sequences,
    *,
    held_out: float = 0.1,
    seed: int = 0,
    params: Mapping[str, object] | None = None,
) -> Evaluation:
    """Fit a model to most of ``train``, and score it on prefixes cut from the rest.

    ``held_out`` is the share that is set aside, up to 5,000 sequences. Each is cut at a random
    point, and the symbol that follows is the target.
    """
    if not isinstance(train, Sequences):
        raise SpiceError(
            "evaluate takes problem.train, load_sequences(path) or "
            "Sequences.of(rows, alphabet_size), since it needs the alphabet size"
        )
    if not 0 < held_out < 1 or len(train) < 2:
        raise SpiceError("evaluate needs two sequences or more, and held_out between 0 and 1")
    rng = np.random.default_rng(seed)
    count = min(max(round(held_out * len(train)), 1), len(train) - 1, MAX_HELD_OUT)
    order = rng.permutation(len(train))
    prefixes, targets = train.take(order[:count]).cut(rng)
    rankings = predict(Recipe(model, params), train.take(np.sort(order[count:])), prefixes)
    table = [as_five(ranking, train.alphabet_size) for ranking in rankings]
    scores = Scorer(targets).per_prefix(table)
    return Evaluation(float(scores.mean()), margin(scores), count)


def predict(recipe: Recipe, train: Sequences, prefixes: Sequences) -> list[list[int]]:
    """Rank each prefix. The model sees them from last to first, as it would from a server."""
    if prefixes.alphabet_size != train.alphabet_size:
        raise FormatError(
            f"the training file has {train.alphabet_size} symbols and the prefix file "
            f"{prefixes.alphabet_size}; give the two files of one problem"
        )
    rankings = []
    with (
        recipe.ranker(train.alphabet_size, lambda: train, f"{len(train):,} sequences") as ranker,
        progress("Ranking", len(prefixes)) as advance,
    ):
        for prefix in prefixes[::-1]:
            rankings.append(ranker(prefix))
            advance()
    return rankings[::-1]


def score_files(rankings_file: Path, targets_file: Path) -> Evaluation:
    """Score a rankings file against a target file."""
    rankings = read_rankings(read_bytes(rankings_file), str(rankings_file))
    targets, remark = read_targets(
        read_bytes(targets_file), str(targets_file), len(rankings), of="rankings"
    )
    if remark:
        note(remark)
    scorer = Scorer(targets)
    return Evaluation(scorer.score(rankings), margin(scorer.per_prefix(rankings)), len(rankings))
