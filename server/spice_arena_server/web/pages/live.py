"""Pushing panels to open pages, as server-sent events.

One task per process looks for changes, and only while someone watches. An event is a JSON list
that builds the panel's lines: a string is a line, and ``[start, count]`` copies lines of the
panel sent before. A viewer who has missed an event gets the whole panel, so nothing queues up.
"""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from spice_arena.errors import RefusedError
from spice_arena_server.competition.visibility import Viewer
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.database import StorageError
from spice_arena_server.web.pages.page import viewer_or_visitor
from spice_arena_server.web.pages.panels import Topic, board_of, panel

# Seconds between looks. Runs that finish in between share one event.
PERIOD = 0.6
# Proxies close a stream that stays silent, often after a minute.
LONGEST_SILENCE = 20
MAX_WATCHERS = 2000

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class _Frame:
    html: str
    before: str

    @cached_property
    def change(self) -> bytes:
        return _event(self.before, self.html)


@dataclass(eq=False)
class Watcher:
    topic: Topic
    token: str
    viewer: Viewer
    # The panel that this viewer has, and the revision at which it was last let in.
    html: str
    revision: int
    due: _Frame | None = None
    withdrawn: bool = False
    wake: asyncio.Event = field(default_factory=asyncio.Event)


class Hub:
    def __init__(self, service: Service, stopping: asyncio.Event) -> None:
        self._service = service
        self._stopping = stopping
        self._watchers: set[Watcher] = set()
        self._frames: dict[Topic, _Frame] = {}
        self._task: asyncio.Task[None] | None = None

    def check_room(self) -> None:
        if len(self._watchers) >= MAX_WATCHERS:
            raise RefusedError("too_many", f"{MAX_WATCHERS:,} boards are open; try again later")

    async def stream(self, watcher: Watcher) -> AsyncIterator[bytes]:
        self._watchers.add(watcher)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._watch())
        try:
            yield b"retry: 2000\n" + _whole(watcher.html)
            while not self._stopping.is_set():
                await watcher.wake.wait()
                watcher.wake.clear()
                if watcher.withdrawn:
                    yield b"event: withdrawn\ndata:\n\n"
                    return
                frame, watcher.due = watcher.due, None
                if frame is None:
                    yield b":\n\n"
                else:
                    in_step, watcher.html = watcher.html == frame.before, frame.html
                    yield frame.change if in_step else _whole(frame.html)
        finally:
            self._watchers.discard(watcher)

    async def _watch(self) -> None:
        spoke = time.monotonic()
        while self._watchers:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), PERIOD)
            watchers = list(self._watchers)
            if self._stopping.is_set():
                for watcher in watchers:
                    watcher.wake.set()
                return
            try:
                await asyncio.to_thread(self._look, watchers)
            except StorageError:
                continue
            except Exception:
                log.exception("the open boards could not be brought up to date")
                continue
            if silent := time.monotonic() > spoke + LONGEST_SILENCE:
                spoke = time.monotonic()
            for watcher in watchers:
                frame = self._frames.get(watcher.topic)
                watcher.due = frame if frame and frame.html != watcher.html else None
                if watcher.due or watcher.withdrawn or silent:
                    watcher.wake.set()
        self._frames = {}

    def _look(self, watchers: list[Watcher]) -> None:
        with self._service.reading() as tx:
            frames: dict[Topic, _Frame] = {}
            for watcher in watchers:
                if watcher.revision != tx.competition.revision:
                    watcher.revision = tx.competition.revision
                    watcher.withdrawn |= not _still_admitted(tx, watcher)
                if not watcher.withdrawn and watcher.topic not in frames:
                    html = panel(tx, watcher.viewer, watcher.topic)
                    last = self._frames.get(watcher.topic)
                    before = last.html if last else watcher.html
                    frames[watcher.topic] = _Frame(html, before)
            self._frames = frames


def _still_admitted(tx: Transaction, watcher: Watcher) -> bool:
    was, now = watcher.viewer, viewer_or_visitor(tx.competition, watcher.token)
    if (was.host, was.team and was.team.id) != (now.host, now.team and now.team.id):
        return False
    try:
        board_of(tx, now, watcher.topic)
    except RefusedError:
        return False
    return True


@lru_cache(maxsize=8)
def _whole(html: str) -> bytes:
    return _event("", html)


def _event(before: str, after: str) -> bytes:
    # Markup's own split would make a Markup of every line.
    old = str.split(before, "\n")
    places = {line: place for place, line in enumerate(old)}
    parts: list[str | list[int]] = []
    for line in str.split(after, "\n"):
        last = parts[-1] if parts else None
        if isinstance(last, list) and old[sum(last) : sum(last) + 1] == [line]:
            last[1] += 1
        else:
            parts.append([places[line], 1] if before and line in places else line)
    return f"data: {json.dumps(parts, ensure_ascii=False, separators=(',', ':'))}\n\n".encode()
