import pytest

from spice_arena_server.teams.accounts import rotate_host_token
from spice_arena_server.web.pages import live
from tests.support.pages import Visitor
from tests.support.season import add_teams


@pytest.fixture(autouse=True)
def prompt_events(monkeypatch):
    monkeypatch.setattr(live, "PERIOD", 0.03)


@pytest.fixture
def tokens(service):
    return add_teams(service, ["Otters", "Herons"]) | {"host": rotate_host_token(service)}


@pytest.fixture
def visit(server, tokens, cleanup):
    """Gives a browser: a visitor's, or signed in as "Otters", "Herons" or "host"."""

    def browser(who=None):
        visitor = cleanup.enter_context(Visitor(server.url))
        return visitor.sign_in(tokens[who]) if who else visitor

    return browser
