"""How arrays are kept in the database. Stored data depends on these layouts."""

import hashlib
import io
import struct
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from spice_arena.archive import TestSet
from spice_arena.ranking import RANKS
from spice_arena.sequences import Sequences, Targets

_RANKING = struct.Struct(f"<{RANKS}i")


def pack_ranking(five: Sequence[int]) -> bytes:
    return _RANKING.pack(*five)


def unpack_rankings(rows: Iterable[bytes]) -> NDArray[np.int32]:
    """Make a table, with a row per position, from packed rankings."""
    return np.frombuffer(b"".join(rows), dtype="<i4").reshape(-1, RANKS)


def fold(table: NDArray[np.int32]) -> bytes:
    """Compress a whole run's rankings into one value."""
    narrowest = np.min_scalar_type(-max(int(table.max()), 0) - 1)
    file = io.BytesIO()
    np.savez_compressed(file, rankings=table.astype(narrowest))
    return file.getvalue()


def unfold(packed: bytes) -> NDArray[np.int32]:
    table: NDArray[np.int32] = np.load(io.BytesIO(packed))["rankings"].astype(np.int32)
    return table


def pack_test_set(test_set: TestSet) -> tuple[bytes, str]:
    """Give a test set's stored form, and a digest that depends on its content alone."""
    prefixes, targets = test_set.prefixes, test_set.targets.by_falling_probability()
    arrays = {
        "prefix_symbols": prefixes.symbols.astype("<i4"),
        "prefix_offsets": prefixes.offsets.astype("<i8"),
        "alphabet_size": np.array(prefixes.alphabet_size, dtype="<i8"),
        "target_symbols": targets.symbols.astype("<i4"),
        "target_probabilities": targets.probabilities.astype("<f8"),
        "target_offsets": targets.offsets.astype("<i8"),
    }
    digest = hashlib.sha256()
    for array in arrays.values():
        digest.update(b"%d:" % array.size + array.tobytes())
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue(), digest.hexdigest()


def unpack_test_set(packed: bytes) -> TestSet:
    arrays = np.load(io.BytesIO(packed))
    return TestSet(
        Sequences(arrays["prefix_symbols"], arrays["prefix_offsets"], int(arrays["alphabet_size"])),
        Targets(arrays["target_symbols"], arrays["target_probabilities"], arrays["target_offsets"]),
    )
