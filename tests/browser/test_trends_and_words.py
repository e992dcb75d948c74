"""Trends and Words, from an empty workspace to results, under hostile text."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from msd_core.store.workspace import Role
from msd_core.workspace.access.people import add_person
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.modelling.scoring import score_corpus
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.browser.acting import choose, enter, press
from tests.browser.dashboard import PATIENCE_SECONDS
from tests.misleading import add_corpus, misleading_posts, year_of_posts

HOSTILE = "<img src=//x.invalid onerror=alert(1)> ![](//x.invalid/a)"
TALL = {"viewport": {"width": 1440, "height": 1500}}


@pytest.fixture(scope="module")
def run(workspace):
    posts = misleading_posts(900, 0.5, seed=0)
    add_corpus(workspace, "taught", posts.assign(text=posts["text"] + " " + HOSTILE))
    return train(workspace, TrainingRequest("logreg", "taught"))


def test_a_viewer_with_no_run_is_told_why_and_offered_nothing_out_of_reach(dashboard, workspace, open_tab):
    apart = add_corpus(workspace, "apart", pd.DataFrame({"text": ["one", "two"]}))
    tab = open_tab(dashboard.for_member(add_person(workspace, "viewer-b", Role.VIEWER, [apart])), "trends")
    main = tab.page.get_by_test_id("stMain")
    expect(main).to_contain_text("Trends need a trained model, and there is none yet. An admin can")
    for title, words in {
        "Words": "Flags need a trained model",
        "Audit": "There is nothing to audit",
        "Model card": "There is no model card",
        "Graph": "too few words to make a graph",
    }.items():
        tab.navigate(title)
        expect(main).to_contain_text(words)
        expect(main.get_by_test_id("stPageLink")).to_have_count(0)


def test_an_unlabelled_corpus_from_scoring_to_an_event(dashboard, workspace, run, open_tab):
    posts = year_of_posts(seed=1, layout="%d/%m/%Y")
    posts[HOSTILE] = [HOSTILE, "<a href='//x.invalid'>b</a>"] * 599 + ["secret"] * 2
    tab = open_tab(dashboard, f"trends?corpus={add_corpus(workspace, 'year', posts).id}&run={run.id}", **TALL)
    page = tab.page
    press(tab, "Score these posts")
    expect(page.get_by_text("This corpus has dates such as 05/01/2024")).to_be_visible(
        timeout=PATIENCE_SECONDS * 1000
    )
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(0)
    page.get_by_text("Day first").click()
    expect(page.get_by_text("n = 1,200 posts")).to_be_visible()
    expect(page.get_by_text("assumes that those error rates carry over")).to_be_visible()

    enter(tab, "Event date", HOSTILE)
    expect(page.get_by_text("That date cannot be read")).to_be_visible()
    enter(tab, "Event date", "7/1/24")
    page.get_by_text("Month first").last.click()
    expect(page.get_by_text("The rate rose above its earlier trend after 1 July 2024")).to_be_visible()
    expect(page.get_by_text("This is an association")).to_be_visible()
    choose(tab, "Rate of", "Every factor")
    expect(page.get_by_text("Concealment by month")).to_be_visible()

    choose(tab, "Rate of", "Minority stress")
    choose(tab, "Group by", HOSTILE)
    expect(page.locator(".ytick")).to_have_count(2)
    expect(page.locator(".js-plotly-plot .ytick a")).to_have_count(0)
    expect(page.get_by_text("Hidden: 1 group too small")).to_be_visible()
    press(tab, "Download the figures")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the file").click()
    assert pd.read_csv(download.value.path())[["n", "counted"]].sum().tolist() == [1198, 1190]
    assert "secret" not in page.content()


def test_words_by_label_and_by_flag(dashboard, workspace, run, open_tab):
    tab = open_tab(dashboard, f"words?corpus={run.corpus.id}", color_scheme="dark", **TALL)
    page = tab.page
    assert page.locator(".msd-cloud img").evaluate("image => image.naturalWidth") > 0
    leaders = page.locator(".ytick").all_text_contents()[:3]
    assert sorted(leaders) == ["afraid", "ashamed", "hiding"]
    page.locator(".bars .point").nth(1).click(force=True)
    expect(page.locator(".msd-context mark").first).to_have_text(leaders[1])
    expect(page.locator(".msd-context").first).to_contain_text("<img src=")
    link = page.get_by_test_id("stMain").get_by_role("link", name="Explain").first.get_attribute("href")
    post = load_posts(run.corpus).loc[int(re.search(r"post=(\d+)", link)[1])]
    assert post["label"] == 1
    assert leaders[1] in post["text"]

    field = page.get_by_role("combobox", name="In context")
    field.fill("Today")
    field.press("Enter")
    expect(page.locator(".msd-context mark").first).to_have_text("today")
    choose(tab, "Posts", "All, side by side")
    expect(page.locator(".msd-cloud img")).to_have_count(3)

    unlabelled = add_corpus(workspace, "unlabelled", misleading_posts(90, 0.5, seed=2)[["text"]])
    score_corpus(workspace, run, unlabelled)
    tab.dashboard = dashboard.for_member(
        add_person(workspace, "viewer-c", Role.VIEWER, [run.corpus, unlabelled])
    )
    tab.goto(f"words?corpus={unlabelled.id}")
    expect(page.get_by_text("Download the ranking")).to_have_count(0)
    expect(page.locator(".msd-cloud")).to_contain_text("flagged by the model")
    assert sorted(page.locator(".ytick").all_text_contents()[:3]) == ["afraid", "ashamed", "hiding"]
