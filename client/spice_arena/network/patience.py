"""How long to keep trying, and what is worth trying again."""

import random
import time

from spice_arena.errors import RefusedError, UnreachableError
from spice_arena.network.address import Address
from spice_arena.terminal import note

DEFAULT_SECONDS = 600.0
LONGEST_PAUSE = 1.0
QUIET_SECONDS = 2.0


class Patience:
    """Sits out one spell of trouble. Make one at the first failure, and ``endure`` each."""

    def __init__(self, address: Address, seconds: float) -> None:
        self._address = address
        self._seconds = seconds
        self._started = time.monotonic()
        self._remarked = False
        self.failures = 0

    def endure(self, error: OSError | RefusedError) -> None:
        """Pause before the next try, or raise if there should be none."""
        if isinstance(error, RefusedError) and error.code != "try_again":
            raise error
        waited = time.monotonic() - self._started
        # An idle connection that the server has closed is always worth one more try, at once.
        if self.failures and waited >= self._seconds:
            if isinstance(error, RefusedError):
                raise error
            raise UnreachableError(self._address.explain(error)) from error
        if waited > QUIET_SECONDS and not self._remarked:
            self._remarked = True
            cause = getattr(error, "strerror", None) or error
            note(f"Waiting up to {self._seconds:g} s for {self._address}: {cause}")
        if self.failures:
            # The spread keeps a whole class from coming back in the same instant.
            pause = min(0.025 * 2 ** min(self.failures, 10), LONGEST_PAUSE)
            time.sleep(pause * random.SystemRandom().uniform(0.5, 1))
        self.failures += 1
