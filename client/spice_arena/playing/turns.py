"""Several runs at once, from one thread.

While one run's ranking is on the network, the model works on another's. So the round trips
overlap, and a model that is not thread-safe is only ever called from the caller's thread.
"""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TypeVar

from spice_arena.errors import RefusedError
from spice_arena.messages import Run, Step
from spice_arena.models import Ranker
from spice_arena.network.channel import Channel
from spice_arena.terminal import progress

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Game:
    """A run in progress. ``refusal`` is set if the server stopped it."""

    run: Run
    ranker: Ranker
    channel: Channel
    refusal: RefusedError | None = None

    def answer(self, step: Step) -> bool:
        """Send the ranking for a step, unless it ends the run."""
        if step.prefix is None:
            return False
        self.channel.send(step.position, self.ranker(step.prefix))
        return True


def take_turns(games: Sequence[Game]) -> None:
    """Play each game until it ends or is refused."""
    with ExitStack() as stack:
        turns = deque[tuple[Game, Callable[[], None]]]()
        for game in games:
            run = game.run
            stack.enter_context(closing(game.channel))
            bar = progress(f"Problem {run.problem}", run.total, run.position - 1)
            advance = stack.enter_context(bar)
            if game.answer(run):
                turns.append((game, advance))
        while turns:
            game, tick = turn = turns.popleft()
            try:
                step = game.channel.receive()
            except RefusedError as refusal:
                game.refusal = refusal
                continue
            tick()
            if game.answer(step):
                turns.append(turn)


def together(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map over ``items`` with a thread each. Unlike an executor's, these never delay a Ctrl-C."""
    if len(items) == 1:
        return [work(items[0])]
    results: dict[int, R] = {}
    errors: list[Exception] = []

    def do(index: int) -> None:
        try:
            results[index] = work(items[index])
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=do, args=(i,), daemon=True) for i in range(len(items))]
    for thread in threads:
        thread.start()
    for thread in threads:
        while thread.is_alive():
            thread.join(0.2)  # On Windows, Ctrl-C does not interrupt a wait with no limit.
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
