"""The saved login. Tokens are kept by server, so none is ever sent to another."""

import os

from pydantic import BaseModel, ValidationError

from spice_arena.errors import SpiceError
from spice_arena.folders import config_folder, replacing
from spice_arena.messages import TeamInfo
from spice_arena.network.address import Address
from spice_arena.network.api import Api

FILE = "login.json"


class Saved(BaseModel):
    """The server last logged in to, and the token for each."""

    server: str | None = None
    tokens: dict[str, str] = {}


def find_server(server: str | None) -> Address:
    """Take the server from the argument, the environment or the saved login, in that order."""
    found = server or os.environ.get("SPICE_SERVER") or _read().server
    if not found:
        raise SpiceError(
            "no server is set: run `spice login ADDRESS`, with the address from your host, "
            "or set SPICE_SERVER"
        )
    return Address.parse(found)


def find_token(address: Address, token: str | None) -> str | None:
    """Take the token from the argument, the environment or the saved login, in that order."""
    found = token or os.environ.get("SPICE_TOKEN") or _read().tokens.get(str(address))
    return _checked(found) if found else None


def log_in(address: Address, token: str) -> TeamInfo:
    """Check a token with the server, then save it."""
    token = _checked(token)
    team = Api(address, token).team()
    saved = _read()
    saved.server = str(address)
    saved.tokens[saved.server] = token
    _write(saved)
    return team


def log_out() -> None:
    """Forget every saved token."""
    (config_folder() / FILE).unlink(missing_ok=True)


def _checked(token: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise SpiceError("that is not a token; copy it again from what your host gave you")
    return token


def _read() -> Saved:
    try:
        return Saved.model_validate_json((config_folder() / FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return Saved()  # Logging in again mends a damaged file.


def _write(saved: Saved) -> None:
    with replacing(config_folder() / FILE) as file:
        file.write(saved.model_dump_json(indent=2).encode())
