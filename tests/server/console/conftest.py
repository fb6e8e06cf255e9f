import pytest

from spice_arena_server.teams.accounts import rotate_host_token
from tests.support.pages import Visitor


@pytest.fixture
def host_token(service):
    return rotate_host_token(service)


@pytest.fixture
def browser(cleanup):
    """Makes a browser with no scripts, signed in if it is given a token."""

    def make(server, token=None):
        made = cleanup.enter_context(Visitor(server.url))
        return made.sign_in(token) if token else made

    return make


@pytest.fixture
def host(server, browser, host_token):
    return browser(server, host_token)
