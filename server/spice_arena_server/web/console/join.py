"""The page on which a team makes itself, with the join code."""

from asyncio import sleep
from time import monotonic

from fastapi import Response
from starlette.types import Receive, Scope, Send

from spice_arena.errors import SpiceError
from spice_arena_server.teams import joining
from spice_arena_server.teams.tokens import new_seed
from spice_arena_server.web.console.common import Text, refused
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import ThePage, page_router

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 4.0
FORGOTTEN_AFTER = 60.0
_MAX_ADDRESSES = 10_000

router = page_router()


class Guesses:
    """Counts wrong codes by address. A class shares one, so a right code never waits for them."""

    def __init__(self) -> None:
        self._pauses: dict[str, tuple[float, float]] = {}

    def pause_for(self, address: str, now: float) -> float:
        """Count a wrong guess, and give how long its answer waits: twice as long as the last."""
        pause, at = self._pauses.pop(address, (0.0, now))
        pause = 2 * pause if now - at < FORGOTTEN_AFTER else 0.0
        pause = min(max(pause, FIRST_PAUSE), LONGEST_PAUSE)
        self._pauses[address] = pause, now
        if len(self._pauses) > _MAX_ADDRESSES:
            del self._pauses[next(iter(self._pauses))]
        return pause


_guesses = Guesses()


class _Late(Response):
    """Waits only once the handler has given back its turn, which visitors share."""

    def __init__(self, response: Response, address: str) -> None:
        super().__init__(response.body, response.status_code)
        self.raw_headers = response.raw_headers
        self._address = address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await sleep(_guesses.pause_for(self._address, monotonic()))
        await super().__call__(scope, receive, send)


@router.get("/join")
def form(page: ThePage) -> Response:
    return _form(page, new_seed())


@router.post("/join")
def join(
    page: ThePage, code: Text = "", name: Text = "", members: Text = "", seed: Text = ""
) -> Response:
    seed = seed or new_seed()
    try:
        team = joining.join(page.service, code, name, members.splitlines(), seed)
    except SpiceError as error:
        again = _form(page, seed, code, name, members, **refused(error))
        if isinstance(error, joining.WrongCodeError):
            return _Late(again, page.request.client.host if page.request.client else "")
        return again
    # Signing in changes what a form must send, and then a reload could not show the token again.
    return page.render("console/joined.html", team=team)


def _form(
    page: Page,
    seed: str,
    code: str = "",
    name: str = "",
    members: str = "",
    status: int = 200,
    error: str = "",
) -> Response:
    values = {"seed": seed, "code": code, "name": name, "members": members}
    return page.render("console/join.html", status, error=error, **values)
