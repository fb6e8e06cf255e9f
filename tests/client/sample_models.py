"""Models whose right scores the tests can work out."""

from collections import Counter

FILE = __file__


def following(prefix):
    last = prefix[-1] if prefix else 0
    return [(last + 1) % 6, (last + 2) % 6, -1]


class Watched:
    """Plays as ``following``, keeps what it was asked, and does ``act`` before the nth answer."""

    def __init__(self, at=None, act=None):
        self.asked, self.at, self.act = [], at, act

    def __call__(self, prefix):
        self.asked.append(prefix)
        if len(self.asked) == self.at:
            self.act()
        return following(prefix)


class Commonest:
    def __init__(self, top=5):
        self.top, self.counts = top, Counter()

    def fit(self, train):
        print("fitting")
        self.counts.update(symbol for sequence in train for symbol in sequence)

    def predict(self, prefix):
        return [symbol for symbol, _ in self.counts.most_common(self.top)]
