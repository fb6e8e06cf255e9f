"""Errors as pages, for people in a browser."""

from fastapi import Request, Response

from spice_arena.messages import STATUS
from spice_arena_server.web.errors import as_refusal, error_response
from spice_arena_server.web.pages.page import Page

_HEADINGS = {
    "not_found": "Nothing here",
    "secret": "Still secret",
    "suspended": "Team suspended",
    "try_again": "Try again in a moment",
    "server_error": "Something went wrong",
}


def wants_a_page(request: Request) -> bool:
    if request.scope["type"] != "http":
        return False
    path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    in_browser = "text/html" in request.headers.get("accept", "") and not path.startswith("/api/")
    return in_browser or hasattr(request.state, "is_page")


def refusal_page(request: Request, error: Exception) -> Response:
    # The database may be the very thing that failed.
    page = Page(request, request.app.state.service.last_seen())
    refusal = as_refusal(error)
    status = STATUS[refusal.code]
    if refusal.code == "bad_token":
        after = page.path if request.method == "GET" else ""
        response = page.render("sign_in.html", status, reason=refusal.message, after=after)
    else:
        heading = _HEADINGS.get(refusal.code, "That did not work")
        response = page.render("refusal.html", status, heading=heading, message=refusal.message)
    for name, value in error_response(error).headers.items():
        response.headers.setdefault(name, value)
    return response
