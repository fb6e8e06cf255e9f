"""A function and a class, the two plainest kinds of model.

spice play 0 --model examples/counting.py:repeat
spice play 0 --model examples/counting.py:Counting --param memory=3
"""

from collections import Counter, defaultdict

END = -1


def repeat(prefix):
    """Bet on the symbols seen most recently, then on the end. Integers are a ranking."""
    return [*dict.fromkeys(reversed(prefix)), END]


class Counting:
    """Counts what follows the last few symbols, and backs off to fewer where they are new."""

    def __init__(self, memory=2):
        self.memory = memory

    def fit(self, train):
        self.after = defaultdict(Counter)
        for sequence in train:
            for place, symbol in enumerate([*sequence, END]):
                for start in range(max(place - self.memory, 0), place + 1):
                    self.after[tuple(sequence[start:place])][symbol] += 1

    def __call__(self, prefix):
        """A mapping gives each symbol a score."""
        context = tuple(prefix[max(len(prefix) - self.memory, 0) :])
        while context not in self.after:
            context = context[1:]
        return self.after[context]
