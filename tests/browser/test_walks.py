"""A clinician and a presenter each go from Home to what they came for, by clicking, on the demo corpus."""

import re
import sys
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.people import add_person
from msd_core.workspace.browsing.feedback import objections
from msd_core.workspace.browsing.reading import Reading, readable_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.modelling.training import TrainingRequest, train
from pages.widgets.wording import percent
from tests.browser.acting import choose, enter, follow, listed_texts, open_view, press
from tests.browser.probe import idle_dashboard, without_demo_runs
from tests.tiny import tiny_backbone

LAPTOP = {"viewport": {"width": 1366, "height": 768}}
MSD = (sys.executable, "-c", "from msd_core.cli.main import main; main()")


def ids(tab):
    return dict(parse_qsl(urlsplit(tab.page.url).query))


@pytest.fixture
def clinic(tmp_path):
    with idle_dashboard(tmp_path) as dashboard:
        yield dashboard


def test_a_clinician_finds_concealment_weighs_a_flag_and_disagrees(clinic, open_tab):
    workspace = open_workspace(clinic.home)
    run = train(workspace, TrainingRequest("logreg", "demo"))
    train(workspace, TrainingRequest("naive-bayes", "demo"))
    posts = readable_posts(workspace, Reading(run.corpus, run))
    tab = open_tab(clinic.for_member(add_person(workspace, "viewer-a", "viewer")), **LAPTOP)
    page = tab.page
    expect(page.get_by_text("not a diagnosis")).to_be_in_viewport()
    expect(page.get_by_role("link", name=re.compile("Train|Import|Code"))).to_have_count(0)

    follow(tab, "Browse posts")
    choose(tab, "Run", run.name)
    choose(tab, "Factor", "Concealment")
    named = posts[posts["found:concealment"] == 1]
    tested = named.loc[named["split"] == "test", "concealment"]
    expect(page.get_by_text(f"is right in {tested.sum()} of the {len(tested)} test posts")).to_be_visible()
    listed = named[~named["trained_on"]].nlargest(10, "probability:concealment")
    assert listed_texts(tab) == listed["text"].tolist()

    # One that is far enough down to need scrolling to.
    row = listed.iloc[3:].query("band == 'Likely'").index[0]
    card = page.locator(".msd-card").nth(listed.index.get_loc(row))
    card.get_by_role("link", name="Explain").click()
    page.wait_for_url("**/explain?**")
    tab.wait()
    expect(page.locator(".msd-explained .msd-text")).to_have_text(posts["text"][row])
    expect(page.locator(".msd-text .msd-toward.msd-strong").first).to_be_in_viewport()
    open_view(tab, "How far can I trust this?")
    alike = posts.query("split == 'test' and band == 'Likely'")["label"]
    expect(page.locator(".msd-array")).to_contain_text(f"{alike.sum()} of {len(alike)} did")

    press(tab, "Disagree")
    page.get_by_label("Your note").fill("It reads as grief.")
    page.go_back()
    expect(card).to_be_in_viewport()
    expect(card.get_by_role("button", name="Disagree")).to_have_attribute("aria-pressed", "true")
    expect(card.get_by_label("Your note")).to_have_value("It reads as grief.")
    page.wait_for_function("() => !msdCards.typing.size && !msdCards.requests.length")
    said = objections(workspace, run.corpus)[["name", "thinks_stress", "note"]]
    assert list(said.itertuples(name=None)) == [(row, "viewer-a", False, "It reads as grief.")]

    # The way back to the card is taken once: a search that still lists it keeps the keyboard.
    enter(tab, "Search", "e")
    expect(page.get_by_label("Search", exact=True)).to_be_focused()

    # A page with no chooser keeps the choices too, and so does a reload.
    chosen = {"corpus": str(run.corpus.id), "run": str(run.id), "post": str(row)}
    tab.navigate("Home")
    assert ids(tab) == chosen
    page.reload()
    tab.wait()
    tab.navigate("Explain")
    assert ids(tab) == chosen
    expect(page.locator(".msd-explained .msd-text")).to_have_text(posts["text"][row])


def test_a_presenter_drags_lambda_and_shows_why_a_post_flips(tmp_path, open_tab):
    # Only a run on a real backbone is copied to the public demo, so this one is made there.
    workspace = open_workspace(open_workspace(tmp_path / "home").home / "public-demo")
    backbone, recipe = str(tiny_backbone(tmp_path)), tmp_path / "short.toml"
    recipe.write_text('base = "quick"\n[encoder]\nlong_posts = "cut"')
    run = train(workspace, TrainingRequest("minilm-gcn", "demo", backbone=backbone, recipe=str(recipe)))
    command = [*MSD, "serve", "--public-demo", "--no-browser", "--port=0"]
    without_demo_runs(workspace.home)
    with idle_dashboard(tmp_path, command) as public:
        tab = open_tab(public, color_scheme="dark", **LAPTOP)
        page = tab.page
        expect(page.get_by_text("This public demo is read-only")).to_be_in_viewport()

        follow(tab, "Move λ live")
        track = page.get_by_role("slider").bounding_box()
        page.get_by_role("slider").hover()
        page.mouse.down()
        page.mouse.move(track["x"] + 0.9 * track["width"], track["y"], steps=4)
        page.mouse.up()
        lambda_ = float(page.locator("#lambda").inner_text())
        page.get_by_role("button", name=re.compile(r"\d fixed")).click()
        flip = page.locator("#fixed-posts li").first
        expect(flip).to_be_in_viewport()
        text = flip.locator("p").inner_text()
        flip.get_by_role("link", name="Why?").click()

        posts = load_predictions(workspace, run)
        post = posts[posts["text"] == text].iloc[0]
        scores = [post["p_text"], post["p_graph"], lambda_ * post["p_graph"] + (1 - lambda_) * post["p_text"]]
        expect(page.locator(".msd-mix strong")).to_have_text([percent(score) for score in scores])
        expect(page.get_by_text("The graph fixes this post.")).to_be_in_viewport()
        expect(page.locator(".msd-explained .msd-text")).to_have_text(text)
        expect(page.get_by_text("Each word's share", exact=True)).to_be_visible()
        expect(page.get_by_text("Training posts that reach this post")).to_be_visible()
        expect(page.get_by_role("button", name="Disagree")).to_have_count(0)
        tab.wait()
        behind = set(listed_texts(tab)) - {text}
        assert behind and behind <= set(posts.loc[posts["split"] == "train", "text"])

        follow(tab, "Back to λ slider")
        expect(page.locator("#lambda")).to_have_text(f"{lambda_:.2f}")
        page.locator("#opened-point").click(force=True)
        expect(page.locator(".msd-explained .msd-text")).to_have_text(text)
        follow(tab, "Walk the graph from this post")
        expect(page.get_by_text("Around the post that you opened")).to_be_visible()
        assert listed_texts(tab) == [text]
        page.close()
