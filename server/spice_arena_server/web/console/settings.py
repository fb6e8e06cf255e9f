"""The settings."""

from datetime import datetime
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from fastapi import Depends, Request, Response

from spice_arena.errors import SpiceError
from spice_arena_server.competition.acts import change_settings, describe_changes
from spice_arena_server.competition.settings import Settings
from spice_arena_server.web.console.common import console_router, refused
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import HostPage

# The pages whose buttons change a setting, and are shown again afterwards.
_ORIGINS = ("/host", "/host/reveal", "/host/unveil")

router = console_router()


async def _fields(request: Request) -> dict[str, str]:
    return {name: value for name, value in (await request.form()).items() if isinstance(value, str)}


@router.get("/settings")
def form(page: HostPage) -> Response:
    return _form(page, {})


@router.post("/settings")
def save(page: HostPage, sent: Annotated[dict[str, str], Depends(_fields)]) -> Response:
    """Change only what the host changed, so that an old tab undoes nothing done since."""
    changes = {
        name: sent.get(name, "")
        for name in Settings.model_fields
        if sent.get(name, "" if f"was_{name}" in sent else None) != sent.get(f"was_{name}")
    }
    try:
        after = change_settings(page.service, **changes)
    except SpiceError as error:
        return _form(page, sent, **refused(error))
    now = describe_changes(after, {name: getattr(after, name) for name in changes})
    notice = f"Saved. {now.replace('_', ' ').replace(' at:', ' at')}" if now else "Nothing changed."
    back = sent.get("back", "")
    return page.redirect(back if back in _ORIGINS else "/host/settings", notice=notice)


def _form(page: Page, sent: dict[str, str], status: int = 200, error: str = "") -> Response:
    settings = page.competition.settings
    stored = {name: _in_a_field(settings, value) for name, value in settings}
    return page.render(
        "console/settings.html",
        status,
        error=error.replace("_", " ", 1),
        was={name: sent.get(f"was_{name}", value) for name, value in stored.items()},
        values={n: sent.get(n, "") if f"was_{n}" in sent else v for n, v in stored.items()},
        fields=Settings.model_fields,
        zones=_zones(),
        now=page.service.clock(),
    )


def _in_a_field(settings: Settings, value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(settings.zone):%Y-%m-%dT%H:%M}"
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else str(value)


@cache
def _zones() -> list[str]:
    return ["UTC", *sorted(zone for zone in available_timezones() if "/" in zone)]
