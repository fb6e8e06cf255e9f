"""Signing in and out. One form takes a team's token or the host's."""

import re
from typing import Annotated

from fastapi import Form, Response

from spice_arena.errors import RefusedError
from spice_arena.messages import STATUS
from spice_arena_server.web.pages.routing import ThePage, page_router

# A path on this server. Two slashes would name another.
_OWN_PATH = re.compile(r"/|(/[\w.-]+)+", re.ASCII)

router = page_router()


@router.get("/sign-in")
def sign_in_form(page: ThePage, after: str = "") -> Response:
    return page.render("sign_in.html", reason="", after=after)


@router.post("/sign-in")
def sign_in(
    page: ThePage, token: Annotated[str, Form()] = "", after: Annotated[str, Form()] = ""
) -> Response:
    try:
        if not token.strip():
            raise RefusedError("bad_token", "type the token that the host gave you")
        page.sign_in(token)
    except RefusedError as refusal:
        status = STATUS[refusal.code]
        return page.render("sign_in.html", status, error=refusal.message, reason="", after=after)
    home = "/host" if page.viewer.host else "/team"
    return page.redirect(after if _OWN_PATH.fullmatch(after) else home)


@router.post("/sign-out")
def sign_out(page: ThePage) -> Response:
    page.sign_out()
    return page.redirect("/sign-in", notice="You are signed out.")
