"""Fitted built-in players, kept on disk by player, settings, training data and code."""

import hashlib
import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from spice_arena import players, sequences
from spice_arena.folders import cache_folder, replacing
from spice_arena.models.specs import load_model
from spice_arena.players.base import Player
from spice_arena.sequences import Sequences

MAX_KEPT_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Fitted:
    """A fitted player, how long the fitting took, and whether an earlier call did it."""

    player: Player
    seconds: float
    cpu_seconds: float
    cached: bool


def fit_built_in(name: str, params: Mapping[str, object] | None, train: Sequences) -> Fitted:
    """Fit a built-in player, or fetch the one that was fitted before."""
    player = load_model(name, params)
    settings = repr(sorted((params or {}).items()))
    # A setting may name the user's own code, by SPEC or as an object, and that may have changed.
    keepable = ":" not in settings and "<" not in settings
    path = cache_folder() / "fitted" / f"{name}-{_digest(settings, train)}.pickle"
    if keepable:
        # Unpickling a damaged file can raise anything, and the remedy is always to fit again.
        with suppress(Exception), path.open("rb") as file:
            kept, seconds, cpu_seconds = pickle.load(file)
            path.touch()
            return Fitted(kept, seconds, cpu_seconds, cached=True)

    started, cpu_started = perf_counter(), process_time()
    player.fit(train)
    seconds, cpu_seconds = perf_counter() - started, process_time() - cpu_started
    if keepable:
        # A full or read-only disk must not cost the user the training.
        with suppress(OSError):
            with replacing(path) as file:
                pickle.dump((player, seconds, cpu_seconds), file, pickle.HIGHEST_PROTOCOL)
            _drop_least_used(path.parent)
    return Fitted(player, seconds, cpu_seconds, cached=False)


def _digest(settings: str, train: Sequences) -> str:
    shape = (train.alphabet_size, len(train))
    digest = hashlib.sha256(repr((settings, shape, code_digest())).encode())
    digest.update(np.ascontiguousarray(train.offsets).data)
    digest.update(np.ascontiguousarray(train.symbols).data)
    return digest.hexdigest()[:32]


@cache
def code_digest() -> str:
    """Identify the code of the built-in players, and what it runs on."""
    digest = hashlib.sha256(repr((sys.version_info[:2], np.__version__)).encode())
    for source in [*sorted(Path(players.__file__).parent.rglob("*.py")), Path(sequences.__file__)]:
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _drop_least_used(folder: Path) -> None:
    files = sorted(folder.glob("*.pickle"), key=lambda file: file.stat().st_mtime, reverse=True)
    kept = 0
    for file in files:
        kept += file.stat().st_size
        if kept > MAX_KEPT_BYTES and file is not files[0]:
            file.unlink()
