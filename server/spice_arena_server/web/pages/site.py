"""Every route of the public pages."""

from spice_arena_server.web.pages import (
    assets,
    guides,
    hand_play,
    leaderboards,
    problem_pages,
    signing_in,
    team_pages,
)

ROUTERS = tuple(
    module.router
    for module in (assets, leaderboards, problem_pages, hand_play, guides, signing_in, team_pages)
)
