"""A new workspace on a machine that cannot download a model."""

import psutil
from playwright.sync_api import expect

from msd_core.store.workspace import open_workspace
from msd_core.workspace.background.starting import list_jobs
from tests.browser.acting import press
from tests.browser.dashboard import PATIENCE_SECONDS, Dashboard
from tests.browser.probe import without_models

PATIENT = {"timeout": PATIENCE_SECONDS * 1000}


def test_predictions_arrive_by_themselves_and_the_missing_model_is_explained(tmp_path, open_tab):
    with Dashboard(tmp_path / "home", env=without_models(tmp_path)) as dashboard:
        workspace = open_workspace(dashboard.home)
        # Held back, so that the page is sure to open before there is a run.
        workers = [psutil.Process(job.pid) for job in list_jobs(workspace)]
        for worker in workers:
            worker.suspend()
        tab = open_tab(dashboard, "browse")
        page, sidebar = tab.page, tab.page.get_by_test_id("stSidebar")
        expect(page.get_by_text("Predictions will appear here")).to_be_visible()
        expect(page.get_by_text("The demo posts are fictional")).to_be_visible()
        expect(page.locator(".msd-post")).to_have_count(10)
        expect(sidebar.get_by_role("progressbar")).to_have_count(2)

        search = page.get_by_label("Search", exact=True)
        search.press_sequentially("my fam")
        search.hover()
        page.mouse.down()
        for worker in workers:
            worker.resume()
        expect(sidebar.get_by_text("could not be downloaded")).to_be_visible(**PATIENT)
        expect(sidebar.get_by_role("progressbar")).to_have_count(0, **PATIENT)
        tab.wait()
        expect(page.locator(".msd-band")).to_have_count(0)

        page.mouse.up()
        expect(page.locator(".msd-band").first).to_contain_text("Likely minority stress")
        expect(page.locator(".msd-verdict").first).to_have_text("Flagged by the model")
        expect(search).to_have_value("my fam")
        expect(search).to_be_focused()

        press(tab, "Dismiss")
        expect(sidebar.get_by_text("could not be downloaded")).to_have_count(0)
