"""The λ and Compare pages, used as a person would use them. Every post and most names are hostile."""

import io
import re

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from sklearn.metrics import brier_score_loss, confusion_matrix, f1_score, precision_score, recall_score

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.evaluation.decision import flag, mix
from msd_core.store.files.folders import CHECKSUMS
from msd_core.store.runs import SCORES
from msd_core.store.workspace import open_workspace
from msd_core.workspace.background.starting import list_jobs, start_training
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.browser.acting import listed_texts, press
from tests.browser.dashboard import PATIENCE_SECONDS
from tests.browser.probe import idle_dashboard
from tests.tiny import tiny_backbone, toy_posts

HOSTILE = "![](//outside.invalid/a) <script>alert(1)</script>"
PATIENT = {"timeout": PATIENCE_SECONDS * 1000}


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with idle_dashboard(tmp_path_factory.mktemp("lambda")) as dashboard:
        yield dashboard


@pytest.fixture(scope="module")
def workspace(dashboard):
    workspace = open_workspace(dashboard.home)
    posts = toy_posts(400)
    posts["text"] += f" {HOSTILE} <img src=//outside.invalid/b> n" + posts.index.astype(str)
    source = Source("posts.csv", posts.to_csv(index=False).encode())
    import_corpus(workspace, source, HOSTILE, options=ImportOptions(redact=False))
    return workspace


@pytest.fixture(scope="module")
def graph_request(tmp_path_factory):
    backbone = str(tiny_backbone(tmp_path_factory.mktemp("backbone")))
    return {"model": "bert-gcn", "corpus": HOSTILE, "backbone": backbone, "recipe": "quick"}


@pytest.fixture(scope="module")
def run(workspace, graph_request):
    """A real graph run. The toy task is too easy for any post to flip, so its stored scores are replaced."""
    run = train(workspace, TrainingRequest(name=f"={HOSTILE}", **graph_request))
    scores = pd.read_parquet(run.folder / SCORES)
    random = np.random.default_rng(0)
    scores["p_text"], scores["p_graph"] = random.random((2, len(scores)))
    # On the boundary at every λ, where only the same arithmetic gives the same answer.
    scores.loc[::9, ["p_text", "p_graph"]] = run.facts.rule.threshold
    scores.to_parquet(run.folder / SCORES)
    # Or its model would be refused as damaged.
    (run.folder / CHECKSUMS).unlink()
    return run


def posts_of(workspace, run, split):
    posts = load_predictions(workspace, run)
    return posts[posts["split"] == split].astype({"label": int, "flagged": int})


def number(page, name):
    return float(page.locator(f"data#{name}").get_attribute("value"))


def assert_shows(page, posts, run):
    """Every figure, and the lists of flips, are Python's for the λ on show."""
    threshold, labels = run.facts.rule.threshold, posts["label"]
    flagged = flag(mix(posts["p_text"], posts["p_graph"], number(page, "lambda")), threshold)
    counts = [number(page, cell) for cell in ("tn", "fp", "fn", "tp")]
    assert counts == confusion_matrix(labels, flagged).ravel().tolist()
    for name, score in {"f1": f1_score, "precision": precision_score, "recall": recall_score}.items():
        assert number(page, name) == score(labels, flagged)
    expect(page.locator("#curve .callout")).to_have_text(f"{f1_score(labels, flagged):.3f}")
    flipped = flagged != flag(posts["p_text"], threshold)
    for kind, chosen in {"fixed": flagged == labels, "broken": flagged != labels}.items():
        texts = posts["text"][flipped & chosen].tolist()
        assert number(page, kind) == len(texts)
        assert page.locator(f"#{kind}-posts li p").all_text_contents() == texts[:10]


def boundary_ends(page):
    """As (p_text, p_graph), read off the scatter's axes."""
    first, last = (page.locator("#plane .gridline").nth(index) for index in (0, 5))
    origin = np.array([first.get_attribute("x1"), first.get_attribute("y2")], dtype=float)
    corner = np.array([last.get_attribute("x1"), last.get_attribute("y1")], dtype=float)
    ends = [point.split(",") for point in page.locator(".boundary").get_attribute("points").split()]
    return (np.array(ends, dtype=float) - origin) / (corner - origin)


def test_the_slider_appears_by_itself_once_a_graph_run_has_trained(
    dashboard, workspace, graph_request, open_tab
):
    tab = open_tab(dashboard, "lambda")
    expect(tab.page.get_by_text("There is no graph run yet")).to_be_visible()

    job_id = start_training(workspace, TrainingRequest(name="first", **graph_request))
    worker = psutil.Process(next(job.pid for job in list_jobs(workspace) if job.id == job_id))
    worker.suspend()
    tab.goto("lambda")
    expect(tab.page.get_by_test_id("stMain").get_by_role("progressbar")).to_be_visible()
    worker.resume()
    expect(tab.page.get_by_role("slider")).to_be_visible(**PATIENT)


def test_everything_follows_a_drag_with_no_word_to_the_server(dashboard, workspace, run, open_tab):
    tab = open_tab(dashboard, "compare?runs=")
    page, sent = tab.page, []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    tab.goto(f"lambda?run={run.id}")
    posts = posts_of(workspace, run, "validation")
    assert number(page, "lambda") == run.facts.rule.lambda_
    assert_shows(page, posts, run)

    assert sent
    sent.clear()
    track, seen = page.get_by_role("slider").bounding_box(), []
    page.get_by_role("slider").hover()
    page.mouse.down()
    for share in (0, 0.13, 0.41, 0.7, 1):
        page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2, steps=3)
        assert_shows(page, posts, run)
        lambda_ = number(page, "lambda")
        assert mix(*boundary_ends(page).T, lambda_) == pytest.approx([run.facts.rule.threshold] * 2)
        seen.append((lambda_, page.locator(".marker").get_attribute("cx")))
    page.mouse.up()
    assert (seen[0][0], seen[-1][0]) == (0, 1)
    assert [len(set(values)) for values in zip(*seen, strict=True)] == [5, 5]

    page.keyboard.press("ArrowLeft")
    assert number(page, "lambda") == 0.99
    assert_shows(page, posts, run)
    page.get_by_role("button", name="λ: 0.2").click()
    assert number(page, "lambda") == 0.2
    tab.wait()
    assert not sent


def test_a_typed_post_and_another_split_leave_the_slider_alone(dashboard, workspace, run, open_tab):
    tab = open_tab(dashboard, f"lambda?run={run.id}")
    page, text = tab.page, f"afraid and hiding {HOSTILE}"
    page.get_by_role("slider").fill("0.63")
    page.get_by_label("A post of your own").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#typed-point")).to_be_visible(**PATIENT)
    expected = predict_texts(run, [text]).iloc[0]
    p_text, p_graph = number(page, "typed-p-text"), number(page, "typed-p-graph")
    assert (p_text, p_graph) == pytest.approx((expected["p_text"], expected["p_graph"]), abs=0.01)
    assert number(page, "typed-mix") == mix(p_text, p_graph, 0.63)

    expect(page.locator("#test-mark")).to_be_hidden()
    page.get_by_text("Test (not for choosing λ)").click()
    expect(page.locator("#test-mark")).to_be_visible()
    assert number(page, "lambda") == 0.63
    assert_shows(page, posts_of(workspace, run, "test"), run)
    page.get_by_role("slider").press("End")
    assert number(page, "typed-mix") == p_graph
    assert "afraid" not in page.url + dashboard.log

    page.get_by_label("A post of your own").fill("[deleted]")
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_text("This post cannot be scored")).to_be_visible()
    expect(page.locator("#typed-point")).to_have_count(0)
    page.get_by_label("A post of your own").fill("so afraid")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This post cannot be judged. It has too few words.")).to_be_visible()


def test_the_stage_fits_a_projector_and_a_point_shows_its_post(dashboard, workspace, run, open_tab):
    tab = open_tab(dashboard, None)
    page = tab.page
    page.context.add_cookies([{"name": "msd_blur", "value": "1", "url": dashboard.origin}])
    tab.goto(f"lambda?run={run.id}")
    for width, height in ((1280, 720), (1920, 1080)):
        page.set_viewport_size({"width": width, "height": height})
        for part in ("#slider", ".metrics", ".matrix", "#curve", "#scatter", "#typed"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    post = posts_of(workspace, run, "validation").nlargest(1, "p_text").iloc[0]
    left, right = (page.locator("#plane .gridline").nth(index).bounding_box() for index in (0, 5))
    x = left["x"] + post["p_text"] * (right["x"] - left["x"])
    page.mouse.move(x, left["y"] + (1 - post["p_graph"]) * left["height"])
    expect(page.locator("#tip p")).to_have_text(post["text"])

    blur, flips = re.compile("^blur"), page.locator("#fixed-posts li p")
    expect(page.locator("#tip p")).to_have_css("filter", blur)
    page.get_by_role("slider").press("End")
    page.locator("#fixed-posts").get_by_role("button", name="Show text").first.click()
    expect(flips.nth(0)).to_have_css("filter", "none")
    expect(flips.nth(1)).to_have_css("filter", blur)


def test_two_runs_side_by_side(dashboard, workspace, run, open_tab):
    baseline = train(workspace, TrainingRequest("logreg", HOSTILE, name=f"{HOSTILE} b"))
    tab = open_tab(dashboard, f"compare?runs={baseline.id},{run.id},999")
    page = tab.page
    theirs, ours = (posts_of(workspace, each, "test") for each in (baseline, run))
    f1 = [f1_score(posts["label"], posts["flagged"]) for posts in (theirs, ours)]
    expect(page.get_by_text(f"n = {len(ours)} shared posts")).to_be_visible()
    rows = page.get_by_role("region", name="Metrics").locator("tbody tr")
    expect(rows.locator("bdi")).to_have_text([baseline.name, run.name, "Always the commoner label"])
    expect(rows.locator("td:nth-of-type(3) b")).to_have_text([f"{f1[0]:.3f}", f"{f1[1]:.3f}", "0.000"])
    expect(page.get_by_text(f"{run.name} finds stress worse than {baseline.name}.")).to_be_visible()
    page.get_by_role("tab", name="Curves").click()
    expect(page.locator(".legendtext").first).to_contain_text(HOSTILE[:35])
    page.get_by_role("tab", name="Factors").click()
    expect(page.get_by_role("region", name="F1 by factor")).to_contain_text("Concealment")

    page.get_by_role("tab", name="Disagreements").click()
    differing = ours["text"][ours["flagged"] != theirs["flagged"]]
    expect(page.get_by_text(f"Posts 1 to 10 of {len(differing)}")).to_be_visible()
    assert set(listed_texts(tab)) <= set(differing)

    page.get_by_role("tab", name="Right and wrong").click()
    missed = ours[(ours["label"] == 1) & (ours["flagged"] == 0)].sort_values("raw_probability")
    page.get_by_role("button", name=f"{len(missed)} missed").last.press("Enter")
    expect(page.locator(".st-key-cell_posts .msd-text")).to_have_text(missed["text"].tolist()[:10])

    page.get_by_role("tab", name="Metrics").click()
    press(tab, "Download the table")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the file").click()
    page.keyboard.press("Escape")
    table = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert table["run"][1] == f"'{run.name}"
    assert table["f1_difference"][1] == pytest.approx(f1[1] - f1[0])
    brier = [brier_score_loss(posts["label"], posts["probability"]) for posts in (theirs, ours)]
    assert table["brier"][:2].tolist() == pytest.approx(brier)
    page.get_by_role("tab", name="Calibration").click()
    shown = page.get_by_role("region", name="Calibration").locator("td:last-child")
    expect(shown).to_have_text([f"{score:.3f}" for score in brier])

    page.get_by_role("tab", name="Metrics").click()
    page.get_by_test_id("stButtonGroup").get_by_text("All").click()
    trained_on = len(posts_of(workspace, run, "train"))
    expect(page.get_by_text(f"Left out: {trained_on} that a chosen run trained on")).to_be_visible()
    page.get_by_role("combobox", name="Runs").press("Backspace")
    expect(rows).to_have_count(2)
    assert f"runs={baseline.id}&" in page.url + "&"


def test_runs_that_share_no_post_can_be_brought_together(dashboard, workspace, run, open_tab):
    source = Source("posts.csv", toy_posts(100, seed=1).to_csv(index=False).encode())
    import_corpus(workspace, source, "other")
    other = train(workspace, TrainingRequest("logreg", "other"))
    tab = open_tab(dashboard, f"compare?runs={run.id},{other.id}")
    expect(tab.page.get_by_text("These runs share no labelled post")).to_be_visible()
    press(tab, "Score this corpus")
    shared = len(posts_of(workspace, run, "test"))
    expect(tab.page.get_by_text(f"n = {shared} shared posts")).to_be_visible(**PATIENT)
