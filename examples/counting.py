"""A function and a class, the two plainest kinds of model.

spice play 1 --model examples/counting.py:repeat
spice play 1 --model examples/counting.py:Counting --param memory=3
"""

from collections import Counter, defaultdict

END = -1
START = "start"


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
            marked = (START, *sequence, END)
            for place in range(1, len(marked)):
                for first in range(max(place - self.memory, 0), place + 1):
                    self.after[marked[first:place]][marked[place]] += 1

    def __call__(self, prefix):
        """A mapping gives each symbol a score."""
        context = (START, *prefix)[-self.memory :]
        while context not in self.after:
            context = context[1:]
        return self.after[context]
