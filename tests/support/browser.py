"""Debian's Chromium, driven by Playwright."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path="/usr/bin/chromium", args=["--disable-quic"]
        )


def log_in(browser, gateway, name="alice", **settings):
    """A page that shows the inbox. `settings` are those of a Playwright context."""
    page = browser.new_page(**settings)
    page.set_default_timeout(60_000)
    page.goto(gateway.run("console", "--name", name).stdout.strip())
    page.get_by_role("heading", name="Inbox").wait_for()
    return page
