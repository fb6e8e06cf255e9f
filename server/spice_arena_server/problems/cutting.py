"""From whole sequences to the prefixes of the two test sets."""

import numpy as np

from spice_arena.archive import TestSet
from spice_arena.errors import SpiceError
from spice_arena.messages import Split
from spice_arena.sequences import Sequences

_TRIES = 100


def cut_test_sets(
    public: Sequences, private: Sequences, rng: np.random.Generator
) -> dict[Split, TestSet]:
    """Cut one prefix from each sequence; the target is the symbol that really follows.

    The prefix served first, which is the last row, is how /submit.php tells the sets apart.
    """
    for _ in range(_TRIES):
        first, second = TestSet(*public.cut(rng)), TestSet(*private.cut(rng))
        if first.prefixes[-1] != second.prefixes[-1]:
            return {"public": first, "private": second}
        public, private = (rows.take(rng.permutation(len(rows))) for rows in (public, private))
    raise SpiceError(
        "the test sequences are empty, so the two test sets would begin with the same prefix; "
        "use longer sequences or a larger test set"
    )
