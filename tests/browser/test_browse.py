"""Browse, used as a clinician would use it."""

import re
from datetime import date

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from msd_core.evaluation.bands import Band
from msd_core.evaluation.trust import Outcomes
from msd_core.figures.summary import Summary, summary_page
from msd_core.schema import FACTORS
from msd_core.workspace.browsing.feedback import disagreements, own_feedback
from msd_core.workspace.contents.predictions import load_predictions
from pages.widgets.wording import RESEARCH_TOOL
from tests.browser.acting import choose, enter, listed_texts, open_view, press
from tests.browser.dashboard import PATIENCE_SECONDS
from tests.clinic import HOSTILE, ODD_POSTS, TELLING, make_clinic

PATIENT = {"timeout": PATIENCE_SECONDS * 1000}
WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


@pytest.fixture(scope="module")
def clinic(workspace):
    return make_clinic(workspace)


def path(run, page="browse"):
    return f"{page}?corpus={run.corpus.id}&run={run.id}"


def test_a_viewer_gives_feedback_by_keyboard_and_finds_it_again(dashboard, clinic, open_tab):
    viewer, token = clinic.add("reader-a")
    tab = open_tab(dashboard.for_member(token), path(clinic.run), viewport={"width": 1280, "height": 720})
    page, cards = tab.page, tab.page.locator(".msd-card")
    expect(cards.first).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("not a diagnosis and not a risk assessment")).to_have_count(1)

    cards.first.get_by_role("button", name="Follow up").focus()
    for _ in range(3):
        page.keyboard.press("Enter")
        page.keyboard.press("ArrowDown")
    followed = listed_texts(tab)[:3]
    expect(page.get_by_text("Saved", exact=True)).to_have_count(3)

    enter(tab, "Search", "long")
    expect(cards.locator(".msd-text .msd-sentence")).to_have_text(TELLING, **PATIENT)
    expect(cards.get_by_text("Hiding one's identity to stay safe")).to_be_visible()
    cards.get_by_role("button", name="Disagree").press("Space")
    cards.get_by_role("textbox").fill(HOSTILE)
    press(tab, "Similar posts")
    expect(cards.locator(".msd-similar").get_by_text("Labelled:")).to_have_count(3)
    cards.get_by_role("textbox").fill(f"{HOSTILE} at once")
    cards.get_by_role("link", name="Explain").click()
    expect(page).to_have_url(re.compile(f"/explain.*post={clinic.row('long')}"))
    assert own_feedback(viewer, clinic.corpus, clinic.run).loc[clinic.row("long"), "note"].endswith("at once")
    assert disagreements(clinic.owner, clinic.corpus).index.tolist() == [clinic.row("long")]

    tab.goto(path(clinic.run))
    page.get_by_text("My follow-ups").click()
    expect(cards.locator(".msd-text")).to_have_text(followed)
    expect(page.get_by_role("button", name="Follow up", pressed=True)).to_have_count(3)
    press(tab, "Export without text")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the file").click()
    saved = pd.read_csv(download.value.path())
    assert saved["follow_up"].tolist() == [1, 1, 1]
    assert "text" not in saved

    # Left at once, and never come back to.
    cards.first.get_by_role("button", name="Note").click()
    cards.first.get_by_role("textbox").fill("before another tab")
    open_view(tab, "How far can I trust this?")
    page.wait_for_function("() => !msdCards.requests.length && !msdCards.typing.size")
    assert "before another tab" in own_feedback(viewer, clinic.corpus, clinic.run)["note"].tolist()

    researcher = open_tab(dashboard, path(clinic.run))
    press(researcher, "More")
    choose(researcher, "Feedback", "Anyone disagrees")
    expect(researcher.page.locator(".msd-quote")).to_contain_text("reader-a disagrees, and sees no minority")
    expect(researcher.page.locator(".msd-quote")).to_contain_text("<script>alert(1)</script>")


def test_trust_follows_the_reader_into_the_list_and_onto_one_printed_page(dashboard, clinic, open_tab):
    tab = open_tab(dashboard, path(clinic.run))
    page = tab.page
    open_view(tab, "How far can I trust this?")
    counts, right = clinic.run.facts.test.confusion, page.locator(".msd-array").first
    expect(right.locator(".msd-icons .dot")).to_have_count(round(100 * counts.tp / (counts.tp + counts.fp)))
    page.get_by_role("slider").press("Home")
    expect(right).to_contain_text("where 1 in 100 posts")
    assert right.locator(".msd-icons .dot").count() < 50
    page.get_by_text("Miss at most 1 in 20").click()
    expect(page.get_by_text("too few held-out posts to promise that")).to_be_visible()
    page.get_by_text("Miss at most 1 in 10").click()
    expect(page.get_by_text("That holds with 95% confidence")).to_be_visible()

    open_view(tab, "Posts")
    expect(page.locator(".msd-listed")).to_contain_text("to miss at most 1 in 10")
    choose(tab, "Call", "Cannot judge")
    assert listed_texts(tab) == [ODD_POSTS["short"], ODD_POSTS["spanish"]]
    expect(page.get_by_role("button", name="Agree")).to_have_count(0)
    choose(tab, "Community", "north")
    assert listed_texts(tab) == [ODD_POSTS["spanish"]]
    press(tab, "Dates")
    page.get_by_text("Day first", exact=True).click()
    expect(page.locator(".msd-where")).to_contain_text("9 Mar 2024")
    press(tab, "Dates")

    press(tab, "Print a summary")
    frame = page.frame_locator("[role=dialog] iframe")
    expect(frame.get_by_text("Call: Cannot judge; Community: north")).to_be_visible()
    expect(frame.get_by_text("where 1 in 100 posts")).to_be_visible()
    expect(frame.get_by_text("familia")).to_have_count(0)


def test_explain_keeps_the_readers_run_post_and_cutoff(dashboard, clinic, open_tab):
    """The run is not the first on offer, which is what a box shows unless it is told otherwise."""
    tab = open_tab(dashboard, path(clinic.run))
    page = tab.page
    open_view(tab, "How far can I trust this?")
    page.get_by_text("From a chance that I choose").click()
    page.get_by_role("slider", name="Flag from this chance").press("End")
    tab.wait()
    open_view(tab, "Posts")
    enter(tab, "Search", "hostile")
    expect(page.locator(".msd-verdict")).to_have_text("Not flagged")
    assert load_predictions(clinic.owner, clinic.run).loc[clinic.row("hostile"), "flagged"] == 1
    page.locator(".msd-card").get_by_role("link", name="Explain").click()
    expect(page.locator(".msd-explained .msd-verdict")).to_have_text("Not flagged")
    expect(page.get_by_role("combobox", name="Run")).to_have_value(clinic.run.name)
    open_view(tab, "How far can I trust this?")
    expect(page.get_by_text("The scores add up")).to_be_visible()


def test_the_fullest_summary_prints_on_one_page(browser):
    long = "Wide WORDS " * 40
    summary = Summary(
        corpus=HOSTILE + long,
        run=long,
        day=date(2024, 1, 1),
        notice=RESEARCH_TOOL,
        filters=[long] * 12,
        bands=dict.fromkeys(Band, 100_000),
        factors=dict.fromkeys(FACTORS, 100_000),
        follow_ups=1000,
        outcomes=Outcomes(*[10_000] * 6),
        prevalence=0.1,
        caveats=["A caveat about as long as the longest of them is, which takes most of a line."] * 5,
    )
    page = browser.new_page()
    page.set_content(summary_page(summary))
    assert page.locator("img, script").count() == 0
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
    page.close()


def test_an_imported_run_shows_its_reasons_and_abstentions(dashboard, clinic, open_tab):
    tab = open_tab(dashboard, path(clinic.imported))
    page = tab.page
    expect(page.locator(".msd-listed")).to_contain_text("2 likely, 1 unlikely, 1 no answer, 750 not scored")
    expect(page.locator(".msd-quote").first).to_contain_text("<script>alert(1)</script>")
    abstention = page.locator(".msd-card").nth(3)
    expect(abstention).to_contain_text("The model gave no usable answer")
    expect(abstention).not_to_contain_text("Not flagged")
    open_view(tab, "How far can I trust this?")
    expect(page.get_by_text("about 25 are missed and 25 get no answer")).to_be_visible()
    expect(page.get_by_text("it has no cut-off to move")).to_be_visible()


def test_the_blur_holds_over_a_reload_and_on_other_pages(dashboard, clinic, open_tab):
    tab = open_tab(dashboard, path(clinic.run))
    page, blur = tab.page, re.compile("^blur")
    texts = page.locator(".msd-veil > div")
    page.get_by_text("Blur posts").click()
    expect(texts).to_have_count(10)
    page.get_by_label("Show text").first.click()
    page.get_by_label("Show text").nth(1).press("Space")
    page.get_by_role("button", name="Agree", exact=True).first.click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    for number, expected in enumerate(["none", "none", blur]):
        expect(texts.nth(number)).to_have_css("filter", expected)

    tab.goto(path(clinic.run, "compare"))
    page.get_by_role("tab", name="Right and wrong").click()
    page.get_by_role("button", name=re.compile(r"^[1-9]\d* found")).first.click()
    expect(texts.first).to_have_css("filter", blur)
    expect(page.locator(".msd-text")).to_have_count(page.locator(".msd-veil .msd-text").count())


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 768)])
def test_it_meets_wcag_aa_and_fits_a_tablet(dashboard, clinic, open_tab, scheme, width):
    tab = open_tab(
        dashboard, path(clinic.run), color_scheme=scheme, viewport={"width": width, "height": 1024}
    )
    page = tab.page

    def check():
        tab.wait()
        found = Axe().run(page, "[data-testid=stMain]", WCAG_AA).response["violations"]
        assert not [
            (rule["id"], node["html"], node["failureSummary"]) for rule in found for node in rule["nodes"]
        ]
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")

    expect(page.locator(".msd-text").first).to_be_in_viewport()
    enter(tab, "Search", "was hiding")
    card = page.locator(".msd-card").filter(has_text=TELLING)
    for name in ("Disagree", "Similar posts"):
        card.get_by_role("button", name=name).click()
    expect(card.locator(".msd-similar li")).to_have_count(3)
    expect(card.locator(".msd-text .msd-sentence")).to_be_visible(**PATIENT)
    check()
    card.get_by_role("button", name="Disagree").click()
    open_view(tab, "How far can I trust this?")
    page.get_by_text("Miss at most 1 in 20").click()
    page.get_by_text("What the calls mean").click()
    check()
    open_view(tab, "Score a new post")
    page.get_by_role("textbox", name="Post").fill(ODD_POSTS["spanish"])
    press(tab, "Score this post")
    expect(page.locator(".msd-band")).to_contain_text("Cannot judge")
    check()
