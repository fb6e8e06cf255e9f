"""Tokens: random, easy to type from paper, and stored only as hashes."""

import hashlib
import secrets

from spice_arena.errors import RefusedError
from spice_arena_server.competition.state import Competition, Team
from spice_arena_server.competition.visibility import HOST, Viewer

# No i, l, o, 0 or 1. A letter comes first, so that no spreadsheet takes a token for a number.
_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_DIGITS = "23456789"


def new_token(length: int = 16) -> str:
    """Draw a token. Sixteen characters hold 78 bits, too many to guess or to find from a hash."""
    rest = (secrets.choice(_LETTERS + _DIGITS) for _ in range(length - 1))
    return secrets.choice(_LETTERS) + "".join(rest)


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
