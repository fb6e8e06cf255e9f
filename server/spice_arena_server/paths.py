"""Where the files that ship with the server are."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["migrations", "fixtures"]) -> Path:
    """Find a folder that a wheel holds inside the package, and a checkout at its root."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder
