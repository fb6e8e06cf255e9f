"""New tokens. Only a form that still holds their seed can show, save or print them."""

from fastapi import Response
from fastapi.responses import HTMLResponse

from spice_arena.errors import RefusedError
from spice_arena_server.teams import accounts
from spice_arena_server.teams.handouts import Handout, handouts, slips_html, tokens_csv
from spice_arena_server.teams.tokens import new_seed
from spice_arena_server.web.console.common import Text, console_router, download
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import HostPage

# The slips are one file with its style inside, so that they can be saved and printed elsewhere.
_SLIPS_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)

router = console_router()


def show_tokens(page: Page, seed: str, notice: str = "") -> Response:
    with page.service.reading() as tx:
        given = handouts(tx, seed)
    if not given:
        return page.redirect("/host/teams", notice=notice)
    return page.render("console/tokens.html", handouts=given, seed=seed, notice=notice)


@router.post("/tokens")
def rotate_all(page: HostPage, seed: Text = "") -> Response:
    names = [team.name for team in page.competition.teams.values() if not team.baseline]
    accounts.rotate_tokens(page.service, names, seed)
    return show_tokens(page, seed)


@router.post("/tokens/csv")
def as_csv(page: HostPage, seed: Text = "") -> Response:
    return download(tokens_csv(_handouts(page, seed)), "tokens.csv")


@router.post("/tokens/slips")
def as_slips(page: HostPage, seed: Text = "") -> Response:
    address = None if page.address.this_machine_only else page.address.url
    slips = slips_html(_handouts(page, seed), page.competition.settings.title, address)
    return HTMLResponse(slips, headers={"Content-Security-Policy": _SLIPS_POLICY})


@router.get("/own-token")
def own_token(page: HostPage) -> Response:
    """Show the next token before it takes effect, so that a lost reply locks nobody out."""
    seed = new_seed()
    return page.render("console/own_token.html", seed=seed, token=accounts.host_token(seed))


@router.post("/own-token")
def rotate_own(page: HostPage, seed: Text = "") -> Response:
    page.sign_in(accounts.rotate_host_token(page.service, seed))
    return page.redirect("/host/settings", notice="Your new token works, and the old one does not.")


def _handouts(page: Page, seed: str) -> list[Handout]:
    with page.service.reading() as tx:
        given = handouts(tx, seed)
    if not given:
        raise RefusedError("not_found", "these tokens have been replaced since")
    return given
