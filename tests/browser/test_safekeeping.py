"""Withdrawing, deleting and sharing a run on the pages, and a server that is killed while someone codes."""

import random
import signal
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError
from msd_core.store.codes import history
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.people import list_people
from msd_core.workspace.contents.corpora import find_corpus, import_corpus, list_corpora, load_posts
from msd_core.workspace.contents.runs import find_run, list_runs
from msd_core.workspace.modelling.scoring import score_corpus
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.safekeeping.backups import backup, restore
from msd_core.workspace.safekeeping.bundles import export_run, import_run
from msd_core.workspace.safekeeping.erasing import delete_corpus, withdraw
from tests.browser.acting import choose, press
from tests.browser.dashboard import Tab
from tests.browser.probe import idle_dashboard
from tests.store.lab import MARKER, as_file, files_holding, fill, lab_posts, labelling_round
from tests.tiny import tiny_backbone

HOSTILE = "![](//outside.invalid/a) <img src=//outside.invalid/b onerror=alert(1)>"


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with idle_dashboard(tmp_path_factory.mktemp("safekeeping")) as dashboard:
        yield dashboard


def test_an_author_is_withdrawn_and_a_corpus_deleted_after_a_list(dashboard, workspace, open_tab, tmp_path):
    corpus = import_corpus(workspace, as_file(lab_posts().assign(id=HOSTILE + lab_posts()["id"])), HOSTILE)
    train(workspace, TrainingRequest("logreg", HOSTILE, HOSTILE))
    with pytest.raises(UserError, match="in use"):
        restore(backup(workspace, tmp_path / "backup").path, workspace.home)
    tab = open_tab(dashboard, f"data?corpus={corpus.id}")
    page, dialog = tab.page, tab.page.get_by_role("dialog")

    def review(name):
        page.get_by_label("The author's name", exact=True).fill(name)
        page.get_by_role("button", name="See what would go").first.click()
        tab.wait()

    page.get_by_text("An author", exact=True).click()
    review("nobody")
    expect(page.get_by_role("alert").filter(has_text="is by that author")).to_be_visible()
    review("Secret_Writer")
    expect(dialog).to_contain_text(f"4 posts in '{HOSTILE}'")
    press(tab, "Keep everything")
    assert files_holding(workspace.home, MARKER)
    review("Secret_Writer")
    dialog.get_by_text("Also delete 1 run").click()
    expect(dialog).to_contain_text("1 run, with weights")
    press(tab, "Withdraw 4 posts")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("116")
    assert not files_holding(workspace.home, MARKER) and HOSTILE not in [r.name for r in list_runs(workspace)]

    page.get_by_role("button", name="See what would go").last.click()
    expect(dialog.get_by_role("button", name="Delete the corpus")).to_be_disabled()
    dialog.get_by_text("I understand").click()
    press(tab, "Delete the corpus")
    expect(page.get_by_text("The demo corpus is always there")).to_be_visible()
    assert [corpus.name for corpus in list_corpora(workspace)] == ["demo"]
    assert "Secret_Writer" not in dashboard.log + page.url


def test_a_tab_that_was_open_exports_no_withdrawn_post(dashboard, workspace, open_tab):
    corpus = import_corpus(workspace, as_file(lab_posts()), "open", options=ImportOptions(readmit=True))
    tab = open_tab(dashboard, f"browse?corpus={corpus.id}")
    expect(tab.page.locator(".msd-cards")).to_contain_text(MARKER)
    withdraw(workspace, corpus, authors=["secret_writer"])
    # The menu is a fragment, which was given the posts when the page was drawn.
    press(tab, "Export")
    expect(tab.page.locator(".msd-listed")).to_contain_text("116 posts")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Save the file").click()
    saved = download.value.path().read_text(encoding="utf-8")
    assert saved.count("as I noted") == 116 and MARKER not in saved + tab.page.content()
    delete_corpus(workspace, corpus)


def test_a_colleagues_run_is_imported_and_works_on_every_page(dashboard, workspace, open_tab, tmp_path):
    theirs = open_workspace(tmp_path / "theirs")
    import_corpus(theirs, as_file(lab_posts()), "lab")
    sent = train(theirs, TrainingRequest("bert-gcn", "lab", HOSTILE, str(tiny_backbone(tmp_path)), "quick"))
    tab = open_tab(dashboard, "train")
    page = tab.page
    (tmp_path / "junk").write_text("Not a bundle")
    for file in (tmp_path / "junk", export_run(theirs, sent, tmp_path / "run.msdrun")):
        page.locator("input[type=file]").last.set_input_files(file)
        tab.wait()
        press(tab, "Import the run")
        expect(page.get_by_text("is not a run bundle")).to_have_count(int(file.name == "junk"))
    run, demo = find_run(workspace, HOSTILE), find_corpus(workspace, "demo")
    expect(page.locator(".msd-run strong").last).to_have_text(HOSTILE)

    choose(tab, "Run to export", HOSTILE)
    press(tab, "Export the run")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the file").click()
    assert import_run(theirs, download.value.path()).facts.test == sent.facts.test

    score_corpus(workspace, run, demo)
    for title in ("Browse", "Trends", "Model card", "slider", "Graph", "Words", "Compare", "Audit"):
        if title == "Browse":
            tab.goto(f"browse?corpus={demo.id}&run={run.id}")
        else:
            tab.navigate(title)
        expect(page.get_by_test_id("stMain").get_by_role("heading").first).to_be_visible()
    tab.goto(f"explain?corpus={demo.id}&run={run.id}&post=3")
    for name in ("Why this prediction", "Graph evidence"):
        page.get_by_role("tab", name=name).click()
        tab.wait()
        expect(page.locator(".msd-problem")).to_have_count(0)


def test_no_code_is_lost_or_doubled_when_the_server_is_killed(browser, tmp_path):
    workspace = open_workspace(tmp_path / "home")
    token = fill(workspace)
    corpus, moments = find_corpus(workspace, "lab"), random.Random(0)
    round_, rows = labelling_round(workspace, corpus, list_people(workspace)[-1]), load_posts(corpus).index
    port, tab, typed = 0, None, 0
    for last in (False, False, False, True):
        serve = f"from msd_core.server.launch import serve; serve({port}, '127.0.0.1', False)"
        with idle_dashboard(tmp_path, (sys.executable, "-c", serve)) as dashboard:
            # The same port, since a tab keeps its unsent codes by origin.
            port = urlsplit(dashboard.origin).port
            if tab is None:
                tab = Tab(browser.new_context(), dashboard)
                tab.page.context.remove_listener("dialog", tab._dismiss)
                tab.page.on("dialog", lambda dialog: dialog.accept())
            tab.page.goto(dashboard.for_member(token).link_to("code"))
            tab.wait()
            expect(tab.page.locator("#saved")).to_have_text("All saved")
            assert [saved.row for saved in history(workspace, round_)] == list(rows[:typed])
            if last:
                break
            expect(tab.page.locator(".bench")).to_have_attribute("data-row", str(rows[typed]))
            tab.page.keyboard.type("1\n1\n")
            expect(tab.page.locator("#saved")).to_have_text("All saved")
            confirmed, more = typed + 2, moments.randint(1, 5)
            tab.page.keyboard.type("2\n" * more, delay=moments.uniform(0, 40))
            typed = confirmed + more
            dashboard.stop(signal.SIGKILL)
        assert confirmed <= len(history(workspace, round_)) <= typed
    tab.page.context.close()
