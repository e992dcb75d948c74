"""The Explain page, used as a person would use it. Every post and name is hostile."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.figures.bertviz_views import View, bertviz_page
from msd_core.workspace.access.people import add_person
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.explaining.explanations import explain_text
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.prompting.outside_runs import import_answers
from pages.widgets.wording import percent
from tests.browser.acting import choose, enter, open_view, press
from tests.tiny import tiny_backbone, toy_posts

NAME = "![](//outside.invalid/e) <script>alert(1)</script>"
HOSTILE = "</script><img src=//outside.invalid/b onerror=alert(1)> <!-- %{x} “tía” 🏳️‍🌈"


@pytest.fixture(scope="module")
def corpus(workspace):
    posts = toy_posts(160).assign(id=lambda posts: "p" + posts.index.astype(str))
    posts["text"] = f"{HOSTILE} " + posts["text"] + " n" + posts.index.astype(str)
    source = Source("posts.csv", posts.to_csv(index=False).encode())
    return import_corpus(workspace, source, NAME, options=ImportOptions(redact=False))


@pytest.fixture(scope="module")
def neural(workspace, corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbone")
    backbone, recipe = str(tiny_backbone(folder)), folder / "both-layers.toml"
    recipe.write_text('base = "quick"\n[encoder]\ndepth = 1.0')
    return train(
        workspace, TrainingRequest("bert-gcn", NAME, f"={NAME}", backbone=backbone, recipe=str(recipe))
    )


@pytest.fixture(scope="module")
def linear(workspace, corpus):
    return train(workspace, TrainingRequest("logreg", NAME, "linear"))


def link(run, more=""):
    return f"explain?corpus={run.corpus.id}&run={run.id}&post=0{more}"


def click(tab, text):
    tab.page.get_by_text(text, exact=True).click()
    tab.wait()


def drawn(tab, name):
    """A value of the first trace of the page's first chart, as plotly holds it."""
    chart = tab.page.locator(".js-plotly-plot").first
    expect(chart.locator(".gtitle")).to_be_visible()
    return chart.evaluate(f"chart => chart._fullData[0].{name}")


def test_with_no_run_it_says_so_and_offers_a_viewer_no_training(dashboard, workspace, open_tab):
    page = open_tab(dashboard.for_member(add_person(workspace, "reader-e", "viewer", [])), "explain").page
    expect(page.get_by_text("There is no run to explain yet")).to_be_visible()
    expect(page.get_by_text("Go to Train")).to_have_count(0)


def test_two_runs_are_highlighted_checked_and_edited(dashboard, workspace, corpus, neural, linear, open_tab):
    tab = open_tab(dashboard, link(neural, f"&beside={linear.id}"))
    page, text = tab.page, load_posts(corpus)["text"][0]
    # The text branch, the graph branch, and the second run.
    assert page.locator(".msd-text").all_text_contents() == [text] * 3
    for run, place in ((neural, 0), (linear, 2)):
        words = page.locator(".msd-text").nth(place).locator(".msd-word")
        expected = explain_text(workspace, run, text).table()
        assert words.all_text_contents() == expected["text"].tolist()
        scores = words.evaluate_all("words => words.map(word => Number(word.title))")
        assert scores == pytest.approx(expected["score"].tolist(), abs=1e-3)

    choose(tab, "What to explain", "Concealment")
    expect(page.get_by_text("chance of concealment")).to_have_count(2)
    choose(tab, "What to explain", "Minority stress")
    open_view(tab, "How far can I trust this?")
    expect(page.get_by_text("The completeness error is")).to_have_count(2)
    expect(page.get_by_text("A random fifth moves it")).to_have_count(2)

    open_view(tab, "What if")
    edit = "my friend was sunny at the picnic today"
    page.get_by_label("Edit the post").fill(edit)
    press(tab, "Score the edit")
    moves = page.locator(".js-plotly-plot").evaluate("chart => chart._fullData.map(trace => [...trace.x])")
    for run, move in zip((neural, linear), moves, strict=False):
        assert move == pytest.approx(predict_texts(run, [text, edit])["probability"].tolist())
    press(tab, "Explain the edited text")
    expect(page.locator(".msd-text").first).to_have_text(edit)
    assert "picnic" not in page.url and "post=" not in page.url


def test_attention_draws_in_plotly_and_in_bertviz(dashboard, neural, open_tab):
    tab = open_tab(dashboard, link(neural, "&view=attention"), color_scheme="dark")
    page = tab.page
    expect(page.get_by_text("Attention is not an explanation")).to_be_visible()
    mean = drawn(tab, "z[0][1]")
    choose(tab, "Layer", "2")
    choose(tab, "Head", "1")
    expect(page.locator(".gtitle")).to_have_text("Attention: layer 2, head 1")
    assert 0 < drawn(tab, "z[0][1]") != mean
    click(tab, "Rollout")
    expect(page.locator(".gtitle")).to_contain_text("rollout")

    click(tab, "Head view")
    frame = page.frame_locator("iframe")
    expect(frame.locator("#left text").first).to_have_text("<")
    words = frame.locator("#left text").all_text_contents()
    assert words[:6] == ["<", "/", "script", ">", "<", "img"]
    expect(frame.locator("#attention line")).to_have_count(2 * len(words) ** 2)
    frame.locator("#left text").nth(2).hover(force=True)
    expect(frame.locator("line[visibility=visible]")).to_have_count(2 * len(words))

    click(tab, "Model view")
    expect(frame.locator(".attn_background")).to_have_count(4)
    frame.locator("#attn_background_1_0").click(force=True)
    expect(frame.get_by_text("Layer 2, Head 1")).to_be_visible()

    open_view(tab, "Graph evidence")
    expect(page.get_by_text("Each word's share", exact=True)).to_be_visible()


def test_bertviz_takes_any_label_as_text(browser):
    """Words are split at "<", so a post cannot make these labels. Another caller might."""
    labels = ["</script>", "<!--<script>", "\u2028'\"\\", "PYTHON_PARAMS"]
    page = browser.new_page()
    page.set_content(bertviz_page(View.HEAD, np.ones((1, 1, 4, 4)), labels, dark=False))
    assert page.locator("#left text").all_text_contents() == labels
    page.close()


def test_a_post_is_found_or_typed(dashboard, corpus, linear, open_tab):
    tab = open_tab(dashboard, f"explain?corpus={corpus.id}&run={linear.id}&post=99999")
    page = tab.page
    expect(page.get_by_text("This corpus has no such post")).to_be_visible()
    enter(tab, "Search", "p17")
    page.get_by_role("combobox", name="Stored post").click()
    page.get_by_role("option", name="(p17)").click()
    tab.wait()
    expect(page.locator(".msd-text")).to_contain_text(" n17")
    expect(page).to_have_url(re.compile("post=17"))

    click(tab, "Blur posts")
    expect(page.locator(".msd-veil .msd-text")).to_have_count(1)
    expect(page.get_by_role("combobox", name="Stored post")).to_have_value("p17")
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    click(tab, "Blur posts")

    # The same row of another corpus is another post.
    choose(tab, "Corpus", "demo")
    expect(page.get_by_text("Choose a stored post or type your own")).to_be_visible()

    choose(tab, "Run", linear.name)
    click(tab, "Your own text")
    typed = f"I am afraid at work &amp; hiding at home {NAME}"
    page.get_by_label("Text", exact=True).fill(typed)
    press(tab, "Explain this text")
    assert page.locator(".msd-text").all_text_contents() == [typed]
    chance = percent(predict_texts(linear, [typed])["probability"].item())
    expect(page.get_by_text(f"{chance} chance of minority stress")).to_be_visible()
    open_view(tab, "Attention")
    expect(page.get_by_text("This run has no attention to show")).to_be_visible()
    assert "afraid" not in page.url + dashboard.log


def test_a_run_with_no_model_shows_its_reason(dashboard, workspace, corpus, open_tab):
    answers = Source("answers.csv", f"id,answer,reason\np0,yes,{NAME}\np1,no,\n".encode())
    tab = open_tab(dashboard, link(import_answers(workspace, corpus, answers)))
    expect(tab.page.locator(".msd-quote")).to_contain_text("<script>alert(1)</script>")
    expect(tab.page.locator(".msd-explained").get_by_text("Flagged by the model")).to_be_visible()
    open_view(tab, "How far can I trust this?")
    expect(tab.page.get_by_text("no model on this machine")).to_be_visible()
