"""Data, Train and Browse, used as a person would use them, and every page under hostile text."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.store.records import JobState
from msd_core.workspace.background.starting import cancel_job, list_jobs, start_training
from msd_core.workspace.contents.corpora import find_corpus, import_corpus
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.browser.acting import choose, enter, listed_texts, press, upload
from tests.browser.dashboard import PATIENCE_SECONDS
from tests.browser.probe import idle_dashboard
from tests.tiny import tiny_backbone, toy_posts

PATIENT = {"timeout": PATIENCE_SECONDS * 1000}


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with idle_dashboard(tmp_path_factory.mktemp("pages")) as dashboard:
        yield dashboard


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return str(tiny_backbone(tmp_path_factory.mktemp("backbone")))


def add_corpus(workspace, name, posts):
    return import_corpus(workspace, Source("posts.csv", posts.to_csv(index=False).encode()), name)


def test_from_upload_to_a_deleted_run(dashboard, workspace, open_tab):
    posts = toy_posts(120)
    table = pd.DataFrame({"story": posts["text"], "verdict": posts["label"].map({1: "hard", 0: "easy"})})
    table.loc[120] = ["[deleted]", "easy"]
    table.loc[121] = ["write to a@example.org (today?)", ""]
    tab = open_tab(dashboard, "data")
    page = tab.page

    upload(tab, "stories.csv", table.to_csv(index=False))
    expect(page.get_by_text("Give “Text column” one of: 'story', 'verdict'")).to_be_visible()
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    choose(tab, "Text column", "story")
    choose(tab, "Label column", "verdict")
    choose(tab, "Label that means stress", "hard")
    enter(tab, "Corpus name", "Demo")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("There is already a corpus named 'Demo'")).to_be_visible()

    upload(tab, "broken.xlsx", "not a workbook")
    expect(page.get_by_role("alert").filter(has_text="broken.xlsx")).to_be_visible()
    press(tab, "Remove broken.xlsx")
    enter(tab, "Corpus name", "Stories")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported 121 posts.")).to_be_visible()
    tab.wait()
    corpus = find_corpus(workspace, "Stories")
    assert (corpus.report.positive, corpus.report.negative, corpus.report.unlabelled) == (40, 80, 1)
    assert page.url == f"{dashboard.origin}/data?corpus={corpus.id}"
    page.get_by_test_id("stDataFrame").scroll_into_view_if_needed()
    expect(page.locator("td[role=gridcell]")).to_have_text(
        ["stories.csv", "122", "It was deleted or removed"]
    )
    expect(page.get_by_text("40 (33%)")).to_be_visible()

    tab.navigate("Train")
    choose(tab, "Recipe", "Quick")
    page.get_by_text("Baseline", exact=True).click()
    expect(page.get_by_text("Logistic regression should take about")).to_be_visible()
    press(tab, "Start training")
    expect(page.get_by_text("Stories-logreg", exact=True)).to_be_visible(**PATIENT)
    page.get_by_text("Details", exact=True).click()
    expect(page.get_by_role("row", name="Stress F1 1.00 1.00 to 1.00")).to_be_visible()

    page.get_by_role("link", name="Browse its predictions").click()
    tab.wait()
    trained = corpus.report.splits["train"]
    expect(page.get_by_text(f"Left out: {trained} that the model trained on")).to_be_visible()
    expect(page.get_by_text(f"Posts 1 to 10 of {121 - trained}")).to_be_visible()
    press(tab, "Next posts")
    expect(page.get_by_text("Posts 11 to 20 of")).to_be_visible()
    expect(page.locator(".msd-card").first).to_be_in_viewport()
    enter(tab, "Search", "(TODAY?)")
    assert listed_texts(tab) == ["write to [email] (today?)"]
    enter(tab, "Search", ".*")
    press(tab, "Clear the search and filters")
    press(tab, "More")
    page.get_by_text("Include trained-on posts").click()
    choose(tab, "Prediction", "Flagged")
    choose(tab, "Split", "Train")
    expect(page.get_by_text("Trained on this post")).to_have_count(10)
    press(tab, "More")
    press(tab, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the file").click()
    saved = pd.read_csv(download.value.path())
    assert len(saved) == 28
    assert saved["text"].str.contains("afraid|hiding|ashamed").all()
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="Score a new post").click()
    panel = page.get_by_role("tabpanel", name="Score a new post")
    press(tab, "Score this post")
    expect(panel.get_by_text("It has no text")).to_be_visible()
    panel.get_by_role("textbox").fill("afraid and hiding, zebrafish")
    press(tab, "Score this post")
    expect(panel.get_by_text("Flagged by the model")).to_be_visible()
    assert "zebrafish" not in page.url + dashboard.log
    assert not [file for file in workspace.home.rglob("*.*") if b"zebrafish" in file.read_bytes()]

    tab.navigate("Train")
    press(tab, "Rename")
    enter(tab, "New name", "First try")
    expect(page.get_by_text("First try", exact=True)).to_be_visible()
    press(tab, "Delete")
    assert "First try" in [run.name for run in list_runs(workspace)]
    press(tab, "Delete this run")
    expect(page.get_by_text("This corpus has no runs yet")).to_be_visible()
    assert "First try" not in [run.name for run in list_runs(workspace)]


def test_a_run_scores_an_unlabelled_corpus(dashboard, workspace, open_tab):
    add_corpus(workspace, "Teacher", toy_posts(90))
    run = train(workspace, TrainingRequest("logreg", "Teacher"))
    fresh = add_corpus(workspace, "Fresh", pd.DataFrame({"text": ["a sunny picnic", "so ashamed, afraid"]}))
    tab = open_tab(dashboard, f"browse?corpus={fresh.id}&run={run.id}")
    press(tab, "Score these posts")
    verdicts = tab.page.locator(".msd-verdict")
    expect(verdicts).to_have_text(["Flagged by the model", "Not flagged"], **PATIENT)
    assert listed_texts(tab) == ["so ashamed, afraid", "a sunny picnic"]

    choose(tab, "Corpus", "Teacher")
    press(tab, "More")
    choose(tab, "Labelled factor", "Concealment")
    press(tab, "More")
    choose(tab, "Corpus", "Fresh")
    expect(verdicts).to_have_count(2)

    tab.navigate("Train")
    expect(tab.page.get_by_text("no labelled posts to learn from")).to_be_visible()
    tab.navigate("Browse")
    assert tab.page.url == f"{dashboard.origin}/browse?corpus={fresh.id}&run={run.id}"


def test_a_corpus_moves_to_its_own_run_once_it_has_one(dashboard, workspace, open_tab):
    add_corpus(workspace, "Early", toy_posts(60))
    train(workspace, TrainingRequest("naive-bayes", "Early"))
    corpus = add_corpus(workspace, "Late", toy_posts(60, seed=1))
    tab = open_tab(dashboard, f"browse?corpus={corpus.id}")
    expect(tab.page.get_by_role("combobox", name="Run")).to_have_value("Early-naive-bayes")
    train(workspace, TrainingRequest("naive-bayes", "Late"))
    tab.page.get_by_role("button", name="Score these posts").click()
    expect(tab.page.get_by_role("combobox", name="Run")).to_have_value("Late-naive-bayes")


def test_training_survives_a_reload_and_can_be_cancelled(dashboard, workspace, backbone, open_tab, tmp_path):
    corpus = add_corpus(workspace, "Slow", toy_posts(90))
    recipe = tmp_path / "endless.toml"
    recipe.write_text("[tuning]\nepochs = 100000\npatience = 0\n")
    request = TrainingRequest("minilm", "Slow", backbone=backbone, recipe=str(recipe))
    job_id = start_training(workspace, request)
    try:
        tab = open_tab(dashboard, f"train?corpus={corpus.id}")
        main = tab.page.get_by_test_id("stMain")
        curve = main.locator(".js-plotly-plot .scatterlayer .point").first
        expect(curve).to_be_visible(**PATIENT)
        tab.page.reload()
        expect(curve).to_be_visible()
        expect(main.get_by_test_id("stPlotlyChart")).to_have_count(1)
        expect(main.get_by_text(re.compile("^Fine-tuning")).first).to_be_visible()
        press(tab, "Cancel")
        expect(tab.page.get_by_role("progressbar")).to_have_count(0)
        assert [job.state for job in list_jobs(workspace) if job.id == job_id] == [JobState.CANCELLED]
        expect(main.get_by_text("This corpus has no runs yet")).to_be_visible()
    finally:
        cancel_job(workspace, job_id)


def hostile(tag):
    return f"![{tag}](//x.invalid/i) <script>alert(1)</script><img src=//x.invalid/h>"


def test_every_page_shows_hostile_text_as_text(dashboard, workspace, backbone, open_tab):
    posts = toy_posts(90)
    posts["text"] += " " + hostile("post")
    posts["id"] = [f"{hostile('id')}{number}" for number in posts.index]
    posts["community"] = hostile("community")
    posts[hostile("column")] = hostile("cell")
    posts.loc[0, "text"] = ""
    file = f"{hostile('file')}.csv"
    source = Source(file, posts.rename(columns={"label": hostile("label")}).to_csv(index=False).encode())
    options = ImportOptions(label=hostile("label"), redact=False)
    corpus = import_corpus(workspace, source, hostile("corpus"), options=options)
    train(workspace, TrainingRequest("logreg", corpus.name, hostile("baseline")))
    run = train(workspace, TrainingRequest("minilm-gcn", corpus.name, hostile("run"), backbone, "quick"))
    tab = open_tab(dashboard, f"browse?corpus={corpus.id}&run={run.id}")
    page = tab.page

    def check(*tags):
        tab.wait()
        for tag in tags:
            expect(page.get_by_text(hostile(tag)).first).to_be_attached()
        expect(page.locator("img[src*='x.invalid'], a[href*='x.invalid']")).to_have_count(0)
        assert "invalid" not in page.url

    choose(tab, "Community", hostile("community"))
    enter(tab, "Search", "<script>")
    expect(page.locator("mark").first).to_have_text("<script>")
    press(tab, "More")
    page.get_by_text("Show labels and ids").click()
    press(tab, "More")
    check("post", "id", "community")
    tab.navigate("Compare")
    check("run", "baseline")
    page.get_by_role("tab", name="Right and wrong").click()
    page.get_by_role("button", name=re.compile(r"^[1-9]\d* (found|missed)")).first.click()
    check("post", "id")
    tab.navigate("slider")
    expect(page.get_by_role("combobox", name="Graph run")).to_have_value(hostile("run"))
    expect(page.get_by_role("slider")).to_be_visible()
    page.get_by_role("slider").press("End")
    check()
    tab.navigate("Study")
    expect(page.get_by_role("combobox", name="Corpus")).to_have_value(hostile("corpus"))
    check()

    tab.navigate("Data")
    page.get_by_text("Import report").click()
    check("label", "file")
    upload(tab, file, source.content.decode())
    choose(tab, "Label column", hostile("column"))
    check("column", "file")

    tab.navigate("Train")
    press(tab, "Delete", within=page.locator(f".st-key-run_{run.id}"))
    check("run", "baseline")
    page.keyboard.press("Escape")
    page.get_by_text("Details", exact=True).first.click()
    page.get_by_text("Advanced").click()
    enter(tab, "Run name", hostile("run"))
    expect(page.get_by_text(f"There is already a run named '{hostile('run')}'")).to_be_visible()
    enter(tab, "Run name", hostile("job"))
    enter(tab, "Backbone name or folder", hostile("backbone"))
    check("backbone")
    enter(tab, "Backbone name or folder", "nobody/nothing")
    press(tab, "Start training")
    expect(page.get_by_test_id("stSidebar").get_by_text("This failed")).to_be_visible(**PATIENT)
    check("job")
