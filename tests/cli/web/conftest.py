import os
import re
import shutil

import pytest

from forklore.cli.web.shared import jobs
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.routes import routes
from support.pages import in_thread

# The first has no window to draw, and is the quickest.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)


@pytest.fixture(scope="module", autouse=True)
def patient_jobs():
    """However busy the machine, jobs take turns in one warm process, and it is not given up on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "_PATIENCE_SECONDS", 60)
        patch.setattr(jobs, "_GRACE_SECONDS", 60)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="module")
def workbench(folder):
    """Its address."""
    with in_thread(routes(Folder(folder))) as address:
        yield address


@pytest.fixture(scope="module")
def tab(workbench):
    """One for a whole module, since a new one must fetch and compile every script again."""
    from playwright.sync_api import expect, sync_playwright

    if not (CHROMIUM or os.environ.get("CI")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        # Off the PATH, as on macOS and Windows, Playwright finds Chrome or else fails the tests.
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, channel=None if CHROMIUM else "chrome"
        )
        context = browser.new_context(base_url=workbench)
        context.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield context.new_page()


@pytest.fixture
def page(tab):
    """Fails the test on an error, a dialog, a request that leaves the machine, or a page too wide."""
    faults = []
    watchers = {
        "console": lambda said: said.type == "error" and faults.append(said.text),
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: faults.append(dialog.dismiss() or "a dialog"),
        "request": lambda to: re.match("file:|data:|http://127", to.url) or faults.append(to.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    yield tab
    is_narrow = tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert is_narrow
    assert [fault for fault in faults if "ERR_INTERNET_DISCONNECTED" not in str(fault)] == []
