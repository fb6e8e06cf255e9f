"""Logistic regression on the last few symbols, in scikit-learn.

spice play 1 --model examples/sklearn_window.py:model --param window=4
"""

from sklearn.linear_model import LogisticRegression

from spice_arena import SklearnModel

model = SklearnModel(LogisticRegression(max_iter=300), window=3, max_examples=50_000)
