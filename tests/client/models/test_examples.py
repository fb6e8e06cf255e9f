import shutil
from pathlib import Path

import numpy as np
import pytest

from spice_arena import ModelError, Sequences, SklearnModel, TorchModel
from spice_arena.models import load_model, prepare

pytestmark = pytest.mark.usefixtures("home")

EXAMPLES = Path(__file__).parents[3] / "examples"
# The start, each symbol and the end are all certain, and symbol 4 never occurs.
TRAIN = Sequences.of([[2, 0, 3, 1]] * 40, 5)


def check_learns(model):
    with prepare(model, TRAIN) as ranker:
        assert [ranker([2, 0, 3, 1][:length])[0] for length in range(5)] == [2, 0, 3, 1, -1]
        assert ranker([4] * 500)


def test_the_plain_examples():
    check_learns(load_model(f"{EXAMPLES}/counting.py:Counting"))
    repeat = prepare(load_model(f"{EXAMPLES}/counting.py:repeat"), TRAIN)
    assert (repeat([]), repeat([1, 2, 1, 3])) == ([-1], [3, 1, 2, -1])


@pytest.mark.parametrize(("runner", "file"), [("Rscript", "bigram.R"), ("java", "Bigram.java")])
def test_the_programs(runner, file):
    if not shutil.which("javac" if runner == "java" else runner):
        pytest.skip(f"{runner} is not installed")
    check_learns(load_model(f'cmd:{runner} "{EXAMPLES / file}"'))


def test_the_scikit_learn_example():
    pytest.importorskip("sklearn")
    check_learns(load_model(f"{EXAMPLES}/sklearn_window.py:model", {"window": 2}))


def test_classifiers_need_neither_probabilities_nor_sparse_input():
    pytest.importorskip("sklearn")
    from sklearn.linear_model import RidgeClassifier
    from sklearn.naive_bayes import GaussianNB

    check_learns(SklearnModel(RidgeClassifier()))
    check_learns(SklearnModel(GaussianNB(), window=1, one_hot=False))
    with pytest.raises(ModelError, match=r"wrap it as spice_arena\.SklearnModel"):
        prepare(RidgeClassifier(), TRAIN)


@pytest.mark.parametrize("context", [2, 128])
def test_the_pytorch_example(context):
    pytest.importorskip("torch")
    params = {"epochs": 15, "context": context, "learning_rate": 0.01}
    check_learns(load_model(f"{EXAMPLES}/pytorch_gru.py:model", params))


def test_a_built_module_is_played_as_it_is_and_its_shape_is_checked():
    torch = pytest.importorskip("torch")
    table = torch.tensor(np.eye(6)[[3, 5, 0, 1, 4, 2]], dtype=torch.float32)
    module = torch.nn.Sequential(
        torch.nn.Embedding.from_pretrained(table.clone(), freeze=False), torch.nn.Dropout(0.99)
    )
    check_learns(TorchModel(module))
    assert torch.equal(module[0].weight, table)
    with pytest.raises(ModelError, match=r"shape \(1, 1, 5\)"):
        prepare(TorchModel(torch.nn.Embedding(6, 5)), TRAIN)([])
