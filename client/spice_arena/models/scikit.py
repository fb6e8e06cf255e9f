"""A scikit-learn classifier as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import ModelError
from spice_arena.sequences import Sequences


@dataclass(eq=False)
class SklearnModel:
    """Classifies the next symbol from the ``window`` symbols before it.

    The features are sparse and one-hot, or without ``one_hot`` a column of symbols per place.
    The alphabet size stands for a place before the start, and for the end as a class.
    """

    classifier: Any
    window: int = 5
    one_hot: bool = True
    max_examples: int = 200_000
    seed: int = 0

    def fit(self, train: Sequences) -> None:
        """Fit the classifier to the places of the training data, or to a sample of them."""
        if not (isinstance(self.window, int) and self.window >= 1):
            raise ModelError(f"window must be a whole number from 1 up, not {self.window!r}")
        self._mark = mark = train.alphabet_size
        text = np.insert(train.symbols, train.offsets[1:], mark)
        starts = np.repeat(train.offsets[:-1] + np.arange(len(train)), train.lengths + 1)
        rng = np.random.default_rng(self.seed)
        places = rng.choice(len(text), min(len(text), int(self.max_examples)), replace=False)
        before = places[:, None] + np.arange(-self.window, 0)
        windows = np.where(before >= starts[places, None], text[np.maximum(before, 0)], mark)
        self.classifier.fit(self._features(windows), text[places])

    def __call__(self, prefix: Sequence[int]) -> NDArray[np.float64]:
        if not hasattr(self, "_mark"):
            raise ModelError("a SklearnModel must be fitted once, to learn the alphabet size")
        window = ([self._mark] * self.window + list(prefix[-self.window :]))[-self.window :]
        features = self._features(np.array([window]))
        classifier = self.classifier
        scores = np.zeros(self._mark + 1)
        if hasattr(classifier, "predict_proba"):
            scores[classifier.classes_] = classifier.predict_proba(features)[0]
        elif hasattr(classifier, "decision_function"):
            margins = classifier.decision_function(features)[0]
            scores[:] = -np.inf
            scores[classifier.classes_] = margins if margins.ndim else [-margins, margins]
        else:
            scores[classifier.predict(features)[0]] = 1
        return scores

    def _features(self, windows: NDArray[np.integer]) -> Any:
        if not self.one_hot:
            return windows
        from scipy.sparse import csr_array

        width = self._mark + 1
        # Several classifiers refuse 64-bit indices.
        columns = (windows + width * np.arange(self.window)).ravel().astype(np.int32)
        rows = np.arange(0, windows.size + 1, self.window, dtype=np.int32)
        shape = (len(windows), width * self.window)
        return csr_array((np.ones(windows.size), columns, rows), shape=shape)
