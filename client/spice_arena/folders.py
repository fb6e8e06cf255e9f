"""Where the client keeps things. Both folders are private to their owner."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

APP = "spice-arena"


def config_folder() -> Path:
    """Give the folder of the saved login."""
    return Path(os.environ.get("SPICE_CONFIG") or platformdirs.user_config_dir(APP, False))


def cache_folder() -> Path:
    """Give the folder of downloads and fitted players, which is safe to delete."""
    return Path(os.environ.get("SPICE_CACHE") or platformdirs.user_cache_dir(APP, False))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a private file that appears whole or not at all."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
