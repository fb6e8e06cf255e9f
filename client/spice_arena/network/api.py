"""The server's routes, as functions."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from spice_arena.errors import RefusedError, SpiceError, UnreachableError
from spice_arena.messages import (
    Leaderboard,
    ProblemDetail,
    ProblemInfo,
    Run,
    RunRequest,
    Split,
    TeamInfo,
)
from spice_arena.network.address import Address
from spice_arena.network.http import HttpConnection, not_an_arena
from spice_arena.network.patience import DEFAULT_SECONDS, Patience

T = TypeVar("T")
ROOT = "/api/v1"
_ALWAYS_THERE = (f"{ROOT}/team", f"{ROOT}/problems")


class Api:
    """One team's view of one server. Each call has its own connection, so threads may share it."""

    def __init__(
        self, address: Address, token: str | None, patience: float = DEFAULT_SECONDS
    ) -> None:
        self.address = address
        self.token = token
        self.patience = patience
        self._reached = False

    def team(self) -> TeamInfo:
        return self._get("/team", TeamInfo)

    def problems(self) -> list[ProblemInfo]:
        return self._get("/problems", list[ProblemInfo])

    def problem(self, problem: str) -> ProblemDetail:
        return self._get(f"/problems/{quote(problem, safe='')}", ProblemDetail)

    def runs(self, problem: str | None = None) -> list[Run]:
        query = "" if problem is None else f"?problem={quote(problem, safe='')}"
        return self._get(f"/runs{query}", list[Run])

    def run(self, run_id: int) -> Run:
        return self._get(f"/runs/{run_id}", Run)

    def leaderboard(self, split: Split) -> Leaderboard:
        return self._get(f"/leaderboard?split={quote(split, safe='')}", Leaderboard)

    def start(self, request: RunRequest) -> Run:
        """Start a run. A try whose reply was lost may have started it, so later ones resume."""
        again = request.model_copy(update={"resume": True})
        first, later = (message.model_dump_json().encode() for message in (request, again))
        return self._parse(self._fetch(f"{ROOT}/runs", first, later), Run)

    def download(self, name: str, advance: Callable[[int], None] | None = None) -> bytes:
        return self._fetch(f"/data/{quote(name, safe='')}", advance=advance)

    def _get(self, path: str, kind: type[T]) -> T:
        return self._parse(self._fetch(ROOT + path), kind)

    def _parse(self, body: bytes, kind: type[T]) -> T:
        try:
            parsed: T = _adapter(kind).validate_json(body)  # type: ignore[arg-type]
        except ValidationError as error:
            raise not_an_arena(self.address, "something unexpected") from error
        return parsed

    def _fetch(
        self,
        path: str,
        body: bytes | None = None,
        body_after_loss: bytes | None = None,
        advance: Callable[[int], None] | None = None,
    ) -> bytes:
        patience = None
        while True:
            try:
                with closing(HttpConnection(self.address, self.token)) as connection:
                    connection.send(path, body)
                    body = body_after_loss
                    reply = connection.receive(advance)
                self._reached = True
                return reply
            except (OSError, RefusedError) as error:
                if isinstance(error, RefusedError):
                    self._reached = True
                    if error.code == "bad_token" and not self.token:
                        raise self._no_token() from None
                    if error.code == "not_found" and path in _ALWAYS_THERE:
                        raise not_an_arena(self.address, "HTTP status 404") from None
                elif not self._reached:
                    # A server that never answered is likelier mistyped than restarting.
                    raise UnreachableError(self.address.explain(error)) from error
                patience = patience or Patience(self.address, self.patience)
                patience.endure(error)

    def _no_token(self) -> SpiceError:
        return RefusedError(
            "bad_token",
            f"this needs your team's token: run `spice login {self.address}`, or set SPICE_TOKEN",
        )


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
