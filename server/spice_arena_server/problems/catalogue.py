"""The data of stored problems."""

import gzip
import io
from functools import cached_property

import numpy as np
from sqlalchemy import select

from spice_arena.archive import TestSet
from spice_arena.errors import RefusedError
from spice_arena.formats import read_sequences, write_sequences
from spice_arena.messages import ProblemInfo, Split, Step
from spice_arena.metric import Scorer
from spice_arena.sequences import Sequences, offsets_of
from spice_arena_server.competition.state import Problem, Stored
from spice_arena_server.service import Transaction
from spice_arena_server.storage import schema
from spice_arena_server.storage.packing import unpack_test_set

_PIECE_BYTES = 1 << 19


def step_json(step: Step) -> bytes:
    """Write a step, or only that part of a run."""
    return Step.__pydantic_serializer__.to_json(step)


class ServedSet:
    """A test set in the order of play: position 1 is the last line of its file, as in 2016."""

    def __init__(self, test_set: TestSet) -> None:
        backwards = range(len(test_set.prefixes))[::-1]
        self.size = len(backwards)
        self.prefixes = test_set.prefixes.take(backwards)
        self.targets = test_set.targets.take(backwards)

    def prefix(self, position: int) -> list[int]:
        return self.prefixes[position - 1]

    @cached_property
    def steps(self) -> list[bytes]:
        """The message that hands out each prefix, ready to send."""
        return [
            step_json(Step(position=position, prefix=prefix, finished=False, score=None))
            for position, prefix in enumerate(self.prefixes, 1)
        ]

    @cached_property
    def lines(self) -> list[str]:
        """Each prefix as the 2016 protocol writes it."""
        return write_sequences(self.prefixes).decode().splitlines()[1:]

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.targets)


# Keyed by content, so an entry is never out of date.
_served: dict[str, ServedSet] = {}


def served_set(tx: Transaction, problem: Problem, split: Split) -> ServedSet:
    """Give a test set, which is read from the database once."""
    digest = require_split(problem, split).sha256
    if digest not in _served:
        _served[digest] = ServedSet(load_test_set(tx, problem, split))
    return _served[digest]


def require_split(problem: Problem, split: Split) -> Stored:
    if split not in problem.test_sets:
        raise RefusedError("not_found", f"problem {problem.id} has no {split} test set")
    return problem.test_sets[split]


def load_test_set(tx: Transaction, problem: Problem, split: Split) -> TestSet:
    """Read a test set, in file order."""
    require_split(problem, split)
    query = select(schema.test_sets.c.packed).filter_by(problem_id=problem.id, split=split)
    return unpack_test_set(tx.sql.execute(query).scalar_one())


def gzipped_train(tx: Transaction, problem: Problem) -> bytes:
    """Read the training file as it is served."""
    if problem.train is None:
        raise RefusedError("not_found", f"problem {problem.id} has no training file")
    query = select(schema.training_sets.c.gzipped).filter_by(problem_id=problem.id)
    gzipped: bytes = tx.sql.execute(query).scalar_one()
    return gzipped


def load_train(tx: Transaction, problem: Problem) -> Sequences:
    """Read the training file in pieces, since parsing takes ten times the size of the text."""
    symbols, lengths = bytearray(), [np.zeros(0, np.int64)]
    with gzip.open(io.BytesIO(gzipped_train(tx, problem))) as file:
        file.readline()
        while lines := file.readlines(_PIECE_BYTES):
            header = b"%d %d\n" % (len(lines), problem.alphabet_size)
            piece = read_sequences(b"".join([header, *lines]), f"{problem.id}.spice.train")
            symbols += piece.symbols.tobytes()
            lengths.append(piece.lengths)
    offsets = offsets_of(np.concatenate(lengths))
    return Sequences(np.frombuffer(symbols, np.int32), offsets, problem.alphabet_size)


def shown_labels(tx: Transaction, problem: Problem) -> list[str] | None:
    """Read a label per symbol, unless there are none or the host hides them."""
    if problem.labels_hidden:
        return None
    labels: list[str] | None = tx.sql.scalar(
        select(schema.problems.c.labels).filter_by(id=problem.id)
    )
    return labels


def describe(problem: Problem) -> ProblemInfo:
    """Give what teams may know of a released problem."""
    return ProblemInfo(
        id=problem.id,
        title=problem.title,
        description=problem.description,
        alphabet_size=problem.alphabet_size,
        train_size=problem.train.size if problem.train else None,
        train_sha256=problem.train.sha256 if problem.train else None,
        test_sizes={split: stored.size for split, stored in problem.test_sets.items()},
        practice=problem.practice,
    )
