import os
import shutil

import pytest

# The first has no window to draw, and is the quickest.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (CHROMIUM or os.environ.get("CI")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        # Off the PATH, as on macOS and Windows, Playwright finds Chrome or else fails the tests.
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, channel=None if CHROMIUM else "chrome"
        )
