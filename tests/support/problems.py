"""Small problems whose right answers are known."""

import math

import numpy as np

from spice_arena.archive import TestSet
from spice_arena.sequences import Sequences, Targets
from spice_arena_server.problems.draft import Draft


def make_draft(problem_id="p", size=6, alphabet_size=6, seed=0, splits=("public", "private")):
    """A problem in which a symbol is mostly followed by the next one, and no two prefixes match."""
    rng = np.random.default_rng(seed)

    def walk(length):
        return (np.cumsum(rng.choice([1, 1, 1, 2], length)) % alphabet_size).tolist()

    seen = set()

    def fresh_prefix():
        while (prefix := tuple(walk(rng.integers(1, 30)))) in seen:
            pass
        seen.add(prefix)
        return prefix

    train = Sequences.of([walk(rng.integers(1, 30)) for _ in range(200)], alphabet_size)
    test_sets = {}
    for split in splits:
        prefixes = Sequences.of([fresh_prefix() for _ in range(size)], alphabet_size)
        table = rng.dirichlet(np.full(alphabet_size + 1, 0.5), size)
        table[np.arange(size), [(prefix[-1] + 1) % alphabet_size for prefix in prefixes]] += 1
        test_sets[split] = TestSet(prefixes, Targets.dense(table / 2))
    return Draft(problem_id, alphabet_size, train, test_sets)


def served(draft, split="public"):
    """The prefixes in the order of play."""
    return list(draft.test_sets[split].prefixes)[::-1]


def expected_score(draft, ranker, split="public"):
    """NDCG@5 of ``ranker``, from the paper's equation, with none of the product's code."""
    prefixes, targets = draft.test_sets[split].prefixes, draft.test_sets[split].targets
    total = 0
    for row, prefix in enumerate(prefixes):
        entries = slice(*targets.offsets[row : row + 2])
        p = dict(
            zip(targets.symbols[entries].tolist(), targets.probabilities[entries], strict=True)
        )
        ranking = list(ranker(prefix))[:5]
        gains = [0 if s in ranking[:k] else p.get(s, 0) for k, s in enumerate(ranking)]
        total += _discounted(gains) / _discounted(sorted(p.values(), reverse=True)[:5])
    return total / len(prefixes)


def _discounted(gains):
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains))
