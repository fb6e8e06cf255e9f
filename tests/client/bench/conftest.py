import json

import pytest

from spice_arena.formats import write_sequences, write_targets
from tests.support.problems import make_draft


@pytest.fixture
def drafts(home):
    """Problems "a" and "b" in the folder ``data``. Only "a" has a private set."""
    made = {"a": make_draft("a", 20), "b": make_draft("b", 20, seed=1, splits=("public",))}
    folder = home / "data"
    folder.mkdir()
    for name, draft in made.items():
        (folder / f"{name}.spice.train").write_bytes(write_sequences(draft.train))
        for split, test in draft.test_sets.items():
            (folder / f"{name}.spice.prefix.{split}").write_bytes(write_sequences(test.prefixes))
            (folder / f"{name}.spice.target.{split}").write_bytes(write_targets(test.targets))
    return made


@pytest.fixture
def bench(spice, drafts):
    """Runs `spice bench data --json`, which must succeed, and gives the results."""

    def run(*arguments):
        result = spice("bench", "data", "--json", *arguments)
        assert result.code == 0, result.err
        return json.loads(result.out)

    return run
