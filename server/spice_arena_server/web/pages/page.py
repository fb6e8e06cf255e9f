"""One request for a page: who is looking, and how to answer."""

import hmac
import secrets
from functools import cached_property, partial
from urllib.parse import quote, unquote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup

from spice_arena.errors import RefusedError
from spice_arena_server.competition.state import Competition, Team
from spice_arena_server.competition.visibility import VISITOR, Viewer
from spice_arena_server.service import Service
from spice_arena_server.teams.tokens import authenticate, viewer_of
from spice_arena_server.web.context import TOKEN_COOKIE, bearer_token
from spice_arena_server.web.pages.address import Address, address_of
from spice_arena_server.web.pages.assets import asset_url
from spice_arena_server.web.pages.templating import fill
from spice_arena_server.web.pages.urls import Urls

CSRF_FIELD = "csrf"
SIGNED_IN_FOR = 30 * 24 * 3600

_VISIT_COOKIE = "spice_visit"
_NOTICE_COOKIE = "spice_notice"
# A browser drops a cookie of over 4 KB, and one character can take twelve bytes in it.
_LONGEST_NOTICE = 320
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
}


def token_of(request: Request) -> str:
    return bearer_token(request.scope) or request.cookies.get(TOKEN_COOKIE, "")


def viewer_or_visitor(competition: Competition, token: str) -> Viewer:
    """Give who holds ``token``. A browser whose token has lapsed still sees what visitors do."""
    try:
        return viewer_of(competition, token)
    except RefusedError:
        return VISITOR


class Page:
    """``competition`` is as it was when the request came in."""

    def __init__(self, request: Request, competition: Competition) -> None:
        self.request = request
        self.service: Service = request.app.state.service
        self.competition = competition
        self.token = token_of(request)
        self.viewer = viewer_or_visitor(competition, self.token)
        self.url = Urls(request.scope.get("root_path", ""))
        self.path: str = request.scope["path"].removeprefix(self.url.root_path) or "/"
        self._cookies: dict[str, tuple[str, int | None]] = {}

    @property
    def team(self) -> Team:
        """The team that is signed in. Anyone else is refused, and told why."""
        if not self.token or self.viewer.host:
            raise RefusedError("bad_token", "this page is for teams; sign in with a team's token")
        return authenticate(self.competition, self.token)

    @cached_property
    def address(self) -> Address:
        return address_of(self.request, self.competition.settings)

    @cached_property
    def csrf_token(self) -> str:
        """What a form must send back. It comes from a cookie, which no other site can read."""
        secret = self.request.cookies.get(TOKEN_COOKIE) or self.request.cookies.get(_VISIT_COOKIE)
        if not secret:
            secret = secrets.token_urlsafe()
            self._cookies[_VISIT_COOKIE] = secret, None
        return hmac.new(secret.encode(), b"form", "sha256").hexdigest()

    def sign_in(self, token: str) -> None:
        """Sign the browser in, from the reply that this page gives next."""
        self.viewer = viewer_of(self.service.current(), token)
        self.token = self.request.cookies[TOKEN_COOKIE] = "".join(token.split()).lower()
        self.__dict__.pop("csrf_token", None)
        # The host's laptop may be a lecture room's, so that cookie ends with the browser.
        self._cookies[TOKEN_COOKIE] = self.token, None if self.viewer.host else SIGNED_IN_FOR

    def sign_out(self) -> None:
        self._cookies[TOKEN_COOKIE] = "", 0

    def render(self, template: str, /, status: int = 200, **values: object) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        if notice:
            self._cookies[_NOTICE_COOKIE] = "", 0
        common = {
            "page": self,
            "viewer": self.viewer,
            "competition": self.competition,
            "settings": self.competition.settings,
            "url": self.url,
            "asset": partial(asset_url, self.url),
            "csrf": self._csrf_field,
            "notice": notice,
            "error": "",
        }
        return self._with_cookies(HTMLResponse(fill(template, **common | values), status, _HEADERS))

    def redirect(self, path: str, /, notice: str = "", **query: object) -> Response:
        """Send the browser on after a form. The next page shows ``notice``, once."""
        if notice:
            self._cookies[_NOTICE_COOKIE] = quote(notice[:_LONGEST_NOTICE], safe=""), 60
        return self._with_cookies(RedirectResponse(self.url(path, **query), 303))

    def _csrf_field(self) -> Markup:
        return Markup('<input type="hidden" name="{}" value="{}">').format(
            CSRF_FIELD, self.csrf_token
        )

    def _with_cookies(self, response: Response) -> Response:
        # uvicorn believes a proxy's header only from localhost. Here a false one does no harm.
        https = "https" in (
            self.request.scope["scheme"],
            self.request.headers.get("x-forwarded-proto"),
        )
        path = self.url.root_path or "/"
        for name, (value, seconds) in self._cookies.items():
            response.set_cookie(
                name, value, seconds, path=path, secure=https, httponly=True, samesite="lax"
            )
        return response
