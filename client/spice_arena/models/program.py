"""Any program as a model. It reads a prefix a line, and prints an answer a line."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO

from spice_arena.errors import ModelError
from spice_arena.formats import prefix_line, write_sequences
from spice_arena.sequences import Sequences
from spice_arena.terminal import note

ANSWER_SECONDS = 60.0
TRAINING_SECONDS = 600.0
REMARK_AFTER_SECONDS = 15.0
MAX_LINE_BYTES = 2**26
_FLUSH = "does it end each answer with a line feed, and flush its output?"

Answer = list[int] | list[float] | dict[int, float]


class Program:
    """Runs ``command`` once per problem. Other parameters reach it as ``SPICE_PARAM_KEY``.

    ``timeout`` limits each answer, in seconds. ``train_timeout`` limits the first, which includes
    the training; it follows ``timeout`` where only that is given.
    """

    def __init__(
        self,
        command: str,
        timeout: float | None = None,
        train_timeout: float | None = None,
        **params: object,
    ) -> None:
        for limit in (timeout, train_timeout):
            if limit is not None and not (isinstance(limit, int | float) and limit > 0):
                raise ModelError(f"a timeout is a number of seconds above 0, not {limit!r}")
        if not command.strip():
            raise ModelError("cmd: needs a command after it, like cmd:Rscript model.R")
        self.command = command.strip()
        self.timeout = timeout or ANSWER_SECONDS
        self.train_timeout = train_timeout or timeout or TRAINING_SECONDS
        self.params = params
        self._child: _Child | None = None

    def fit(self, train: Sequences) -> None:
        """Start the program, and wait until it has answered the empty prefix."""
        self.close()
        self._child = _Child(self.command, train, self.params)
        self._ask([], self.train_timeout, "train_timeout")

    def __call__(self, prefix: Sequence[int]) -> Answer:
        return self._ask(prefix, self.timeout, "timeout")

    def close(self) -> None:
        """Stop the program and whatever it started."""
        if self._child:
            self._child.stop()
        self._child = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_child": None}

    def _ask(self, prefix: Sequence[int], seconds: float, setting: str) -> Answer:
        if self._child is None:
            raise ModelError(f"the program '{self.command}' is not running; fit it first")
        try:
            return _parse(self._child.ask(prefix_line(prefix), seconds, setting))
        except BaseException as error:
            # After any failure, a late line would be taken for the answer to the next prefix.
            self.close()
            if isinstance(error, ModelError):
                raise ModelError(f"the program '{self.command}' {error}") from None
            raise


class _Child:
    """The running process. Threads work its pipes, so that no wait is without a limit."""

    def __init__(self, command: str, train: Sequences, params: dict[str, object]) -> None:
        self._command = command
        folder = Path(tempfile.mkdtemp(prefix="spice-"))
        environment = {
            **{key: value for key, value in os.environ.items() if key != "SPICE_TOKEN"},
            **{f"SPICE_PARAM_{key.upper()}": str(value) for key, value in params.items()},
            "SPICE_TRAIN": str(folder / "train.txt"),
            "SPICE_ALPHABET_SIZE": str(train.alphabet_size),
            "PYTHONUNBUFFERED": "1",
        }
        try:
            (folder / "train.txt").write_bytes(write_sequences(train))
            self._process = subprocess.Popen(
                command if sys.platform == "win32" else shlex.split(command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise ModelError(f"cannot start the program '{command}': {error}") from error
        self._prefixes: SimpleQueue[bytes] = SimpleQueue()
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self.stop = weakref.finalize(self, _stop, self._process, self._prefixes, folder)
        for work, pipe, queue in (
            (_feed, self._process.stdin, self._prefixes),
            (_drain, self._process.stdout, self._lines),
        ):
            threading.Thread(target=work, args=(pipe, queue), daemon=True).start()

    def ask(self, line: str, seconds: float, setting: str) -> str:
        if not self._lines.empty():
            raise ModelError(
                f"printed {self._text(self._lines.get())[:60]!r} when no prefix was waiting; "
                "print one line per prefix, and anything else to standard error"
            )
        self._prefixes.put(line.encode() + b"\n")
        started, remarked = monotonic(), False
        while (waited := monotonic() - started) < seconds:
            exited = self._process.poll() is not None
            with suppress(Empty):
                return self._text(self._lines.get(timeout=0.2))
            if exited:
                raise self._ended()
            if waited > REMARK_AFTER_SECONDS and not remarked:
                remarked = True
                note(f"Waiting up to {seconds:g} s for '{self._command}'. If it is idle: {_FLUSH}")
        raise ModelError(
            f"gave no answer in {seconds:g} s and was stopped; {_FLUSH} "
            f"If it needs longer, set the parameter {setting}=SECONDS"
        )

    def _text(self, line: bytes) -> str:
        if not line:
            raise self._ended()
        return line.decode("utf-8-sig", "replace").strip()

    def _ended(self) -> ModelError:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return ModelError("closed its output before it answered")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return ModelError(f"{how} before it answered; it must keep going until its input ends")


def _parse(line: str) -> Answer:
    words = line.split()
    try:
        if words[:1] == ["scores"]:
            return list(map(float, words[1:]))
        if ":" in line:
            pairs = [word.split(":") for word in words]
            scores = {int(symbol): float(score) for symbol, score in pairs}
            if len(scores) < len(pairs):
                raise ModelError(f"printed {line[:60]!r}, which scores a symbol more than once")
            return scores
        with suppress(ValueError):
            return list(map(int, words))
        return list(map(float, words))
    except ValueError:
        raise ModelError(
            f"printed {line[:60]!r}, which is not an answer; print numbers split by spaces, "
            "and anything else to standard error"
        ) from None


def _feed(pipe: IO[bytes], prefixes: SimpleQueue[bytes]) -> None:
    with suppress(OSError), pipe:
        while line := prefixes.get():
            pipe.write(line)
            pipe.flush()


def _drain(pipe: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with pipe:
        # Two unread lines already prove a fault, so a program that floods is read no further.
        while lines.qsize() < 2 and (line := pipe.readline(MAX_LINE_BYTES)):
            lines.put(line)
    lines.put(b"")


def _stop(process: subprocess.Popen[bytes], prefixes: SimpleQueue[bytes], folder: Path) -> None:
    prefixes.put(b"")
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
    finally:
        if sys.platform == "win32":
            if process.poll() is None:
                subprocess.run(f"taskkill /F /T /PID {process.pid}", capture_output=True)
        else:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        shutil.rmtree(folder, ignore_errors=True)
