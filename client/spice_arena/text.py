"""Files as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from spice_arena.errors import FormatError

# Left to choose among every code page, the detector reads a short Western file as Central European.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# With no byte-order mark these read any short file as Chinese. A line feed in them holds a zero.
UNMARKED = ["utf_16_le", "utf_16_be"]


def decode(data: bytes, name: str) -> str:
    """Turn the bytes of the file ``name`` into text."""
    allowed = ENCODINGS + UNMARKED if b"\0" in data else ENCODINGS
    best = from_bytes(data, cp_isolation=allowed, threshold=1.0).best()
    if best is None:
        raise FormatError(f"{name} is not text that can be read; save it as UTF-8")
    return str(best)


def read_bytes(path: Path) -> bytes:
    """Read a file that the user named."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise FormatError(f"cannot read {path}: {error.strerror}") from error
