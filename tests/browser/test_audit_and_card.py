"""The Audit and Model card pages, and Compare with answers made elsewhere. Most names are hostile."""

import pytest
from playwright.sync_api import expect

from msd_core.store.corpora import load_posts, save_version
from msd_core.store.workspace import Role
from msd_core.workspace.access.people import add_person
from msd_core.workspace.audits.identity_terms import current_terms, shipped_terms
from msd_core.workspace.audits.swapping import ensure_swaps
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.biased import HOSTILE, biased_corpus, outside_run
from tests.browser.acting import choose, press


@pytest.fixture(scope="module")
def run(workspace):
    return train(workspace, TrainingRequest("logreg", biased_corpus(workspace, HOSTILE).name, name=HOSTILE))


def open_part(tab, name):
    tab.page.get_by_role("tab", name=name).click()
    tab.wait()


def row(tab, name):
    return tab.page.locator(".msd-rates tr").filter(has=tab.page.get_by_text(name, exact=True)).last


def test_an_audit_reaches_the_card_and_its_file(dashboard, workspace, run, open_tab):
    tab = open_tab(dashboard, f"audit?run={run.id}")
    page = tab.page
    posts = load_predictions(workspace, run).query("split != 'train' and label == 0")
    flagged = posts.loc[posts["text"].str.contains("gay"), "flagged"]
    expect(row(tab, "Gay")).to_contain_text(f"{flagged.sum()} of {len(flagged)} ▲ higher")
    expect(row(tab, "Intersex")).to_contain_text("Too few to say")

    open_part(tab, "Slices")
    expect(row(tab, HOSTILE)).to_contain_text("80 posts")
    choose(tab, "Slice by", HOSTILE)
    expect(row(tab, "1")).to_contain_text("200 posts")

    open_part(tab, "Term swaps")
    press(tab, "Run the swaps")
    expect(page.get_by_text("“gay” raises the probability most")).to_be_visible()
    swapped = row(tab, "straight").text_content()

    tab.navigate("Model card")
    assert row(tab, "straight").text_content() == swapped
    press(tab, "Download the card")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the file").click()
    page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    expect(page.get_by_role("heading", level=2)).to_have_text(HOSTILE)
    assert row(tab, "straight").text_content() == swapped


def test_an_admin_edits_the_terms_and_a_viewer_only_reads(dashboard, workspace, run, open_tab):
    ensure_swaps(workspace, run)
    other = train(workspace, TrainingRequest("naive-bayes", run.corpus.name))
    tab = open_tab(dashboard, f"audit?run={run.id}")
    page = tab.page
    open_part(tab, "Term list")

    def retype_first_term(word):
        page.get_by_test_id("stDataFrame").hover(position={"x": 70, "y": 52})
        # The grid restores its last selection as it takes the focus, which undoes an instant click.
        for step in (page.mouse.down, page.mouse.up):
            tab.wait()
            step()
        expect(page.get_by_test_id("glide-cell-1-0")).to_have_attribute("aria-selected", "true")
        page.keyboard.press("Enter")
        page.locator(".gdg-input").fill(word)
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("glide-cell-1-0")).to_have_text(word)
        tab.wait()
        press(tab, "Save the list")

    retype_first_term("lesbian")
    expect(page.get_by_text("Nothing was saved. Row 3 ('lesbian') repeats")).to_be_visible()
    retype_first_term("demi")
    expect(page.get_by_text("This workspace's own list is in use")).to_be_visible()
    assert current_terms(workspace)[0].word == "demi"
    press(tab, "Reset")
    press(tab, "Use the shipped list")
    assert current_terms(workspace) == shipped_terms()

    token = add_person(workspace, "viewer-a", Role.VIEWER, [run.corpus])
    page.context.clear_cookies()
    page.goto(f"{dashboard.origin}/audit?run={other.id}&token={token}")
    tab.wait()
    open_part(tab, "Term list")
    expect(page.get_by_text("The shipped list is in use")).to_be_visible()
    expect(page.get_by_role("button", name="Save the list")).to_have_count(0)
    open_part(tab, "Term swaps")
    expect(page.get_by_role("button", name="Run the swaps")).to_have_count(0)
    press(tab, "Show a run that has them")
    expect(page.get_by_text("“gay” raises the probability most")).to_be_visible()


def test_answers_made_elsewhere_are_compared_on_the_labels_they_were_judged_on(
    dashboard, workspace, run, open_tab
):
    outside, posts = outside_run(workspace, run.corpus), load_posts(run.corpus)
    save_version(workspace, run.corpus, posts.assign(label=1 - posts["label"]))
    tab = open_tab(dashboard, f"compare?runs={outside.id},{run.id}")
    page = tab.page
    f1 = page.get_by_role("region", name="Metrics").locator("td:nth-of-type(3) b").first
    expect(page.get_by_text("The labels are those of version 1 of 2")).to_be_visible()
    expect(f1).to_have_text(f"{outside.facts.test.f1:.3f}")
    expect(page.get_by_role("region", name="With abstentions as errors")).to_contain_text("20 refused")
    page.get_by_role("tab", name="Curves").click()
    expect(page.get_by_text("No curves for a run that gives only yes or no: outside")).to_be_visible()
    page.get_by_role("tab", name="Calibration").click()
    expect(page.get_by_role("region", name="Calibration").locator("bdi")).to_have_text([HOSTILE])
    page.get_by_role("tab", name="Disagreements").click()
    expect(page.get_by_text(f"outside: Because {HOSTILE}").first).to_be_visible()

    page.get_by_role("tab", name="Right and wrong").click()
    press(tab, "20 abstained")
    listed = page.locator(".st-key-cell_posts")
    expect(listed).to_contain_text("Posts 1 to 10 of 20")
    link = listed.get_by_role("link", name="Explain").first.get_attribute("href")
    assert "post=500" in link and f"run={outside.id}" in link

    choose(tab, "On the corpus", f"{HOSTILE}, version 2")
    expect(page.get_by_text("The labels are those of version 2 of 2")).to_be_visible()
    page.get_by_role("tab", name="Metrics").click()
    expect(f1).to_be_visible()
    expect(f1).not_to_have_text(f"{outside.facts.test.f1:.3f}")
