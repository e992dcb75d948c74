import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from msd_core.store.workspace import open_workspace
from tests.browser.dashboard import Tab
from tests.browser.probe import idle_dashboard


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=os.environ.get("MSD_CHROMIUM") or shutil.which("chromium"),
            # Only the loopback address resolves, so not even the browser's own traffic gets out.
            args=[
                "--host-resolver-rules=MAP stress.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--disable-quic",
                "--disable-gpu",
                # No page lives long enough to repay the optimising compilers.
                "--js-flags=--max-opt=1",
            ],
        )
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def shared_dashboard(tmp_path_factory):
    """One server for the modules that make their own corpora and runs, and address them by id."""
    with idle_dashboard(tmp_path_factory.mktemp("shared")) as dashboard:
        yield dashboard


@pytest.fixture(scope="module")
def dashboard(shared_dashboard):
    return shared_dashboard


@pytest.fixture(scope="module")
def workspace(dashboard):
    return open_workspace(dashboard.home)


@pytest.fixture
def open_tab(browser):
    """`open_tab(dashboard, path, **context_options)` gives a signed-in, settled Tab: a blank one for None.

    After the test, each tab must be clean: see `Tab.assert_clean`.
    """
    tabs = []

    def open_tab(dashboard, path="", **options):
        tab = Tab(browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options}), dashboard)
        tabs.append(tab)
        if path is not None:
            tab.goto(path)
        return tab

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    for tab in tabs:
        tab.assert_clean()
