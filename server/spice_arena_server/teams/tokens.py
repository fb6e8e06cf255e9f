"""Tokens: random, easy to type from paper, and stored only as hashes."""

import hashlib
import hmac
import re
import secrets

from spice_arena.errors import RefusedError
from spice_arena_server.competition.state import Competition, Team
from spice_arena_server.competition.visibility import HOST, Viewer

# No i, l, o, 0 or 1. A letter comes first, so that no spreadsheet takes a token for a number.
_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_DIGITS = "23456789"


def new_seed() -> str:
    """Draw the secret from which the tokens of one act are made. It is never stored.

    A form carries its seed, so sending the form twice shows the same tokens, and loses none.
    """
    return secrets.token_hex(16)


def token_from(seed: str, holder: str, length: int = 16) -> str:
    """Make a token. Sixteen characters hold 78 bits, too many to guess or to find from a hash."""
    if not re.fullmatch("[0-9a-f]{32}", seed):
        raise RefusedError("invalid", "this form is incomplete; load its page again")
    number = int.from_bytes(hmac.digest(seed.encode(), holder.encode(), "sha256"))
    token = ""
    for alphabet in [_LETTERS] + [_LETTERS + _DIGITS] * (length - 1):
        number, index = divmod(number, len(alphabet))
        token += alphabet[index]
    return token


def new_token(length: int = 16) -> str:
    return token_from(new_seed(), "", length)


def token_hash(token: str) -> str:
    """Hash a token as typed: spaces and capitals make no difference."""
    return hashlib.sha256("".join(token.split()).lower().encode(errors="replace")).hexdigest()


def authenticate(competition: Competition, token: str) -> Team:
    """Give the team that holds ``token``, if it may play."""
    if not token:
        raise RefusedError("bad_token", "this needs a team's token, which the host gives out")
    team = competition.teams_by_token_hash.get(token_hash(token))
    if team is None:
        raise RefusedError(
            "bad_token", "no team has this token; check the spelling, or ask the host for a new one"
        )
    if team.suspended:
        raise RefusedError("suspended", "this team is suspended; ask the host")
    return team


def viewer_of(competition: Competition, token: str) -> Viewer:
    """Give who holds ``token``: the host or a team, or with no token a visitor."""
    if not token:
        return Viewer()
    if secrets.compare_digest(token_hash(token), competition.host_token_hash or ""):
        return HOST
    return Viewer(team=authenticate(competition, token))
