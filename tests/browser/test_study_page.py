"""A researcher starts a study, stops it, resumes it, and opens its report with no network."""

import zipfile

import psutil
from playwright.sync_api import expect

from msd_core.store.workspace import open_workspace
from msd_core.workspace.background.starting import list_jobs
from msd_core.workspace.contents.corpora import import_corpus
from tests.browser.acting import choose, enter, press
from tests.browser.dashboard import PATIENCE_SECONDS
from tests.browser.probe import idle_dashboard
from tests.tiny import toy_posts

NAME = "![x](http://outside.invalid/x.png) <script>alert(1)</script>"


def test_a_study_is_started_stopped_resumed_and_reported(tmp_path, open_tab):
    workspace = open_workspace(tmp_path / "home")
    toy_posts(120).to_csv(tmp_path / "toy.csv", index=False)
    import_corpus(workspace, tmp_path / "toy.csv", NAME)
    with idle_dashboard(tmp_path) as dashboard:
        tab = open_tab(dashboard, "study")
        page = tab.page
        page.get_by_role("button", name="Clear all").click()
        expect(page.get_by_text("Choose at least one model.")).to_be_visible()
        page.keyboard.press("Escape")
        for model in ("Naive Bayes", "SVM"):
            choose(tab, "Models", model)
            page.keyboard.press("Escape")
        enter(tab, "Seeds", "2")
        expect(page.get_by_text("4 cells to train")).to_be_visible()

        page.get_by_role("button", name="Start the study").click()
        while not (
            active := [job for job in list_jobs(workspace) if job.active and job.pid != dashboard.process.pid]
        ):
            page.wait_for_timeout(20)
        psutil.Process(active[0].pid).suspend()
        page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        press(tab, "Resume")
        expect(page.get_by_text("4 of 4 cells finished")).to_be_visible(timeout=PATIENCE_SECONDS * 1000)
        expect(page.get_by_role("heading", name="Stress class (n = 18 test posts)")).to_be_visible()
        expect(page.get_by_text(f"The corpus {NAME} (fingerprint")).to_be_visible()
        press(tab, "Download the report")
        with page.expect_download() as download:
            page.get_by_role("button", name="Save the file").click()
        zipfile.ZipFile(download.value.path()).extractall(tmp_path / "report")

        page.goto((tmp_path / "report" / "report.html").as_uri())
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Study of {NAME}")
        expect(page.get_by_role("cell", name="SVM").first).to_be_visible()
        expect(page.locator("figure .scatterlayer .point")).to_have_count(4 + 2)
