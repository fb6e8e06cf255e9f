"""The client as a wheel, made from the installed package so that it matches the server."""

import base64
import hashlib
import io
import re
import zipfile
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import spice_arena

CLIENT_NEEDS = (
    "charset-normalizer",
    "httptools",
    "numpy",
    "platformdirs",
    "pydantic",
    "rich",
    "truststore",
    "typer",
    "websockets",
)

_WHEEL = "Wheel-Version: 1.0\nGenerator: spice-server\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def wheel_name() -> str:
    return f"spice_arena-{distribution('spice-arena').version}-py3-none-any.whl"


@cache
def client_wheel() -> bytes:
    installed, package = distribution("spice-arena"), Path(spice_arena.__file__).parent
    files = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for file in sorted(package.rglob("*"))
        if file.suffix in (".py", ".toml", ".typed")
    }
    info = f"spice_arena-{installed.version}.dist-info"
    command = installed.entry_points["spice"].value
    files[f"{info}/METADATA"] = _metadata().encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\nspice = {command}\n".encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            # A ZipInfo has a fixed date, so every process hands out the same bytes.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _metadata() -> str:
    installed = distribution("spice-arena")
    needs = [
        line
        for line in installed.requires or []
        if re.search(r"extra == .players.", line)
        or ("extra ==" not in line and re.split(r"[^\w-]", line)[0] in CLIENT_NEEDS)
    ]
    fields = [
        "Metadata-Version: 2.1",
        "Name: spice-arena",
        f"Version: {installed.version}",
        "Summary: Play the SPiCe sequence prediction challenge",
        f"Requires-Python: {installed.metadata['Requires-Python']}",
        "Provides-Extra: players",
        *(f"Requires-Dist: {line}" for line in needs),
    ]
    return "\n".join(fields) + "\n"


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
