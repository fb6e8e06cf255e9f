"""Chromium, driven by Playwright. Import ``chromium`` and ``new_tab`` into a test module."""

import shutil
from urllib.parse import urlsplit

import pytest

PHONE = {"width": 390, "height": 844}
PROJECTOR = {"width": 1280, "height": 720}


# One per module: Playwright keeps an event loop running in this thread, which asyncio.run refuses.
@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])
        yield browser
        browser.close()


@pytest.fixture
def new_tab(chromium):
    """Opens a tab with cookies of its own: ``new_tab(server.url, viewport=PHONE)``.

    A request to another origin, a script's error, a dialog or a breach of the content security
    policy fails the test.
    """
    faults, contexts = [], []

    def open_tab(url, **options):
        context = chromium.new_context(**{"viewport": PROJECTOR} | options)
        context.set_default_timeout(60_000)
        contexts.append(context)

        def foreign(address):
            return urlsplit(address)[:2] != urlsplit(url)[:2]

        def stop(route):
            faults.append(f"a request to {route.request.url}")
            route.abort()

        def on_console(message):
            if "Content Security Policy" in message.text:
                faults.append(message.text)

        def on_dialog(dialog):
            faults.append(f"a dialog: {dialog.message}")
            dialog.dismiss()

        context.route(foreign, stop)
        context.on("console", on_console)
        context.on("dialog", on_dialog)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        return context.new_page()

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults


def sign_in(tab, url, token):
    tab.goto(f"{url}/sign-in")
    tab.get_by_label("Token").fill(token)
    with tab.expect_navigation():
        tab.get_by_role("button", name="Sign in").click()
