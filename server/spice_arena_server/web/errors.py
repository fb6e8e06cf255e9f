"""The one shape of errors, and the translation of other libraries' errors into it."""

import logging
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from spice_arena.errors import RefusedError, SpiceError
from spice_arena.messages import STATUS, ErrorDetail, ErrorReply
from spice_arena_server.storage.database import StorageError

log = logging.getLogger(__name__)

_HEADERS = {"bad_token": {"WWW-Authenticate": "Bearer"}, "try_again": {"Retry-After": "1"}}
_HTTP_ERRORS = {
    404: ("not_found", "there is nothing at this address"),
    405: ("method_not_allowed", "this address does not take that method"),
    413: ("too_large", "the request is larger than this address takes"),
}


def as_refusal(error: Exception) -> RefusedError:
    """Give what the caller may be told about ``error``."""
    if isinstance(error, StorageError):
        _tell_the_host(error.cause, minute=time.monotonic() // 60)
    if isinstance(error, RefusedError):
        return error
    if isinstance(error, SpiceError):
        return RefusedError("invalid", str(error))
    if isinstance(error, RequestValidationError):
        return malformed(error.errors())
    if isinstance(error, HTTPException):
        return RefusedError(*_HTTP_ERRORS.get(error.status_code, ("bad_request", error.detail)))
    return RefusedError("server_error", "the server met a fault of its own; the host's log has it")


@lru_cache(maxsize=32)
def _tell_the_host(cause: str, minute: float) -> None:
    """Log a cause once a minute, however many players meet it."""
    log.warning("players are being told to try again: %s", cause)


def malformed(faults: Sequence[Mapping[str, Any]]) -> RefusedError:
    """Refuse a message in which pydantic found ``faults``."""
    where = ".".join(str(part) for part in faults[0]["loc"] if part != "body")
    if faults[0]["type"] == "json_invalid":
        return RefusedError("invalid", "the message is not valid JSON")
    if not where:
        return RefusedError("invalid", "send a JSON object, with Content-Type: application/json")
    return RefusedError("invalid", f"{where[:100]}: {faults[0]['msg']}")


def error_json(refusal: RefusedError) -> str:
    detail = ErrorDetail(code=refusal.code, message=refusal.message)
    return ErrorReply(error=detail).model_dump_json()


def error_response(error: Exception) -> Response:
    refusal = as_refusal(error)
    headers = error.headers if isinstance(error, HTTPException) else _HEADERS.get(refusal.code)
    return Response(error_json(refusal), STATUS[refusal.code], headers, "application/json")
