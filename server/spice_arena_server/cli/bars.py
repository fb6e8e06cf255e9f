"""Shows the progress that long work reports, one bar at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from spice_arena import terminal
from spice_arena_server.problems.progress import Progress


@contextmanager
def bars() -> Iterator[Progress]:
    with ExitStack() as shown:
        current: tuple[str, int] | None = None
        advance = None
        reached = 0

        def report(stage: str, done: int, total: int) -> None:
            nonlocal current, advance, reached
            if advance is None or current != (stage, total):
                shown.close()
                # A stage that is all one step can only show that it is alive.
                advance = shown.enter_context(
                    terminal.progress(stage, total if total > 1 else None)
                )
                current, reached = (stage, total), 0
            advance(done - reached)
            reached = done

        yield report
