"""When to poll for a message instead of sleeping until it comes.

Waking a sleeping core, with its caches gone cold, takes about as long as a whole step. So a side
whose last wait was very short polls for the next message, for a moment. Across a real network, or
with a model that thinks, waits are longer than that and nobody polls.
"""

import os
from time import perf_counter

MOMENT = 0.0004 if (os.cpu_count() or 1) > 1 else 0.0
# The two sides may have been put on one core, where polling would keep the message from being sent.
_give_way = getattr(os, "sched_yield", lambda: None)


class Lingering:
    """Call ``begin`` on starting to wait, poll while ``goes_on``, and call ``end`` on a message."""

    def __init__(self) -> None:
        self._deadline = 0.0
        self._worthwhile = False

    def begin(self) -> None:
        self._deadline = perf_counter() + MOMENT

    def goes_on(self) -> bool:
        if self._worthwhile and perf_counter() < self._deadline:
            _give_way()
            return True
        return False

    def end(self) -> None:
        self._worthwhile = perf_counter() < self._deadline
