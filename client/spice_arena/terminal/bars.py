"""Progress bars, for a terminal or a notebook. A pipe or a log gets none."""

import html
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Protocol

from spice_arena.terminal.output import in_notebook, plain

if TYPE_CHECKING:
    from rich.progress import Progress

REDRAW_SECONDS = 0.25

_lock = threading.Lock()
_shared: "Progress | None" = None


class Advance(Protocol):
    def __call__(self, n: int = 1) -> None: ...


@contextmanager
def progress(description: str, total: int | None = None, done: int = 0) -> Iterator[Advance]:
    """Show a bar on standard error, and give ``advance(n=1)``, which is cheap enough for any loop.

    Bars may nest, and may belong to different threads.
    """
    if not (in_notebook() or sys.stderr.isatty()):
        yield lambda n=1: None
        return
    bar = _notebook_bar if in_notebook() else _terminal_bar
    with bar(plain(description), total, done) as draw:
        due = 0.0

        def advance(n: int = 1) -> None:
            nonlocal done, due
            done += n
            if (now := monotonic()) >= due or done == total:
                due = now + REDRAW_SECONDS
                draw(done)

        try:
            yield advance
        finally:
            draw(done)


def _count(done: int, total: int | None) -> str:
    if total is None:
        return f"{done:,}" if done else ""
    return f"{done:,}/{total:,}"


@contextmanager
def _terminal_bar(label: str, total: int | None, done: int) -> Iterator[Callable[[int], None]]:
    global _shared
    with _lock:
        bars = _shared = _shared or _start_bars()
        task = bars.add_task(label, total=total, completed=done, count=_count(done, total))
    try:
        yield lambda done: bars.update(task, completed=done, count=_count(done, total))
    finally:
        with _lock:
            bars.remove_task(task)
            if not bars.tasks:
                _shared = None
                bars.stop()


def _start_bars() -> "Progress":
    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TextColumn("{task.fields[count]}"),
        rich.TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        transient=True,
        refresh_per_second=1 / REDRAW_SECONDS,
        # Rich would otherwise divert what is meant for a pipe to the terminal.
        redirect_stdout=sys.stdout.isatty(),
    )
    bars.start()
    return bars


@contextmanager
def _notebook_bar(label: str, total: int | None, done: int) -> Iterator[Callable[[int], None]]:
    """Draw with plain HTML, which needs no widget extension."""

    def picture(done: int) -> dict[str, str]:
        text = f"{label} {_count(done, total)}"
        bar = f'<progress value="{done}" max="{total}"></progress> ' if total else ""
        return {"text/plain": text, "text/html": bar + html.escape(text)}

    handle = sys.modules["IPython.display"].display(picture(done), raw=True, display_id=True)
    yield lambda done: handle.update(picture(done), raw=True)
