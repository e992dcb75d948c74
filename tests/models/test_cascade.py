"""Distilling a run into a cascade."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import msd_core
from msd_core.models.catalogue import BACKBONES, is_swapped
from msd_core.models.lessons import blend, choose_margin, sureness
from msd_core.models.progress import Progress
from msd_core.store.runs import load_classifier, load_scores
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.runs import delete_run
from msd_core.workspace.modelling.distilling import settle_distilling
from msd_core.workspace.modelling.training import carry_out, default_name
from tests.tiny import toy_posts

RECIPE = "tuning = { epochs = %d, rate = 3e-3, head_rate = 2e-2 }\nhead = { epochs = 3 }"


@pytest.mark.parametrize("seed", range(20))
def test_the_margin_passes_on_the_fewest_posts_that_reach_the_agreement(seed):
    random = np.random.default_rng(seed)
    teacher = random.uniform(size=40)
    student = (teacher + random.normal(0, 0.2, 40)).clip(0.01, 0.99)
    threshold, wanted = random.uniform(0.3, 0.7), random.integers(30, 41)

    order = np.argsort(np.abs(logit(student) - logit(threshold)))
    agrees = ((student >= threshold) == (teacher >= threshold))[order]
    fewest = next(count for count in range(41) if count + agrees[count:].sum() >= wanted)
    margin = choose_margin(student, teacher, threshold, wanted / 40)
    passed = sureness(student, threshold) < margin
    assert passed[order[:fewest]].all()
    # Posts that are exactly as sure go together.
    assert set(student[passed]) == set(student[order[:fewest]])


def test_blends_are_whole_sentences_of_the_posts():
    sentences = [f"Sentence {number} has five words." for number in range(6)]
    blends = blend(pd.Series([" ".join(sentences[:4]), sentences[4], sentences[5]]), seed=0)
    assert len(blends) == 6
    assert all(set(text.replace(". ", ".|").split("|")) <= set(sentences) for text in blends)


@pytest.fixture(scope="module")
def school(tmp_path_factory, backbone):
    """A graph run on noisy labels, and a cascade whose student is taught too briefly to match it."""
    folder = tmp_path_factory.mktemp("school")
    workspace, posts = msd_core.open_workspace(folder / "home"), toy_posts(240)
    posts["text"] += [f" w{number}" for number in range(240)]
    posts.loc[::5, "label"] = 1 - posts["label"]
    posts.to_csv(folder / "posts.csv", index=False)
    msd_core.import_corpus(workspace, [folder / "posts.csv"], "toy")
    (folder / "long.toml").write_text(RECIPE % 12)
    (folder / "short.toml").write_text(RECIPE % 1)
    training = msd_core.TrainingRequest(
        "roberta-gcn", "toy", "big", backbone("roberta"), str(folder / "long.toml")
    )
    teacher = msd_core.train(workspace, training)
    request = msd_core.DistillingRequest("big", None, 0.95, backbone("bert"), str(folder / "short.toml"))
    return workspace, teacher, msd_core.distil(workspace, request), request


def test_each_post_has_the_students_score_or_the_teachers(school):
    _, teacher, run, _ = school
    posts, cascade = load_posts(run.corpus), load_classifier(run)
    ours, theirs = (load_scores(each.folder)["p_text"].to_numpy() for each in (run, teacher))
    passed, validation = cascade.passes_on(posts), posts["split"] == "validation"
    assert run.name == "big-fast" and not run.has_graph and run.targets == teacher.targets
    assert 0 < run.passed_on < 1 and run.passed_on == passed[validation].mean()
    assert ours[passed] == pytest.approx(theirs[passed], abs=0.01)
    assert (abs(ours - theirs)[~passed] > 1e-6).all()
    threshold = teacher.facts.rule.threshold
    assert ((ours >= threshold) == (theirs >= threshold))[validation].mean() >= 0.95
    assert cascade.predict(posts, Progress()).text[:, 0] == pytest.approx(ours, abs=0.01)


def test_a_post_is_explained_by_the_model_that_answered(school):
    workspace, teacher, run, _ = school
    posts = load_posts(run.corpus)
    passed = load_classifier(run).passes_on(posts)
    for text, same in ((posts["text"][passed].iloc[0], True), (posts["text"][~passed].iloc[0], False)):
        ours, theirs = (msd_core.explain_text(workspace, each, text).table() for each in (run, teacher))
        assert np.allclose(ours["score"], theirs["score"], atol=1e-5) == same


def test_a_cascade_travels_in_a_bundle(school, tmp_path):
    workspace, _, run, _ = school
    msd_core.export_run(workspace, run, tmp_path / "fast.msdrun")
    theirs = msd_core.import_run(msd_core.open_workspace(tmp_path / "colleague"), tmp_path / "fast.msdrun")
    texts = load_posts(run.corpus)["text"].tolist()
    tables = (msd_core.predict_texts(each, texts).drop(columns="trained_on") for each in (theirs, run))
    pd.testing.assert_frame_equal(*tables)
    assert theirs.blueprint.teacher.blueprint.backbone == "tiny-roberta"


def test_a_cascade_is_known_by_its_teacher_too(school):
    """The public demo takes no run that is swapped, and gives the others their default names."""
    _, _, run, _ = school
    ours = run.blueprint.model_copy(update={"backbone": BACKBONES["minilm"].source})
    assert is_swapped(ours)
    known = ours.teacher.blueprint.model_copy(update={"backbone": BACKBONES["roberta"].source})
    ours = ours.model_copy(update={"teacher": ours.teacher.model_copy(update={"blueprint": known})})
    assert not is_swapped(ours) and default_name(run.corpus, ours) == "toy-roberta-long-fast"


def test_refusals_name_their_cause(school, backbone):
    workspace, _, run, _ = school
    linear = msd_core.train(workspace, msd_core.TrainingRequest("logreg", "toy"))
    for request, cause in (
        (msd_core.DistillingRequest(linear.name), "as fast"),
        (msd_core.DistillingRequest(run.name), "as fast"),
        (msd_core.DistillingRequest("big", backbone=backbone("roberta")), "small one already"),
        (msd_core.DistillingRequest("big", agreement=97), "from 0 to 1"),
        (msd_core.DistillingRequest("big", recipe="quick"), "frozen"),
    ):
        with pytest.raises(msd_core.UserError, match=cause):
            msd_core.distil(workspace, request)


def test_a_cascade_outlives_its_teacher_but_an_order_does_not(school, backbone):
    workspace, _, _, request = school
    training = msd_core.TrainingRequest("roberta", "toy", "brief", backbone("roberta"), "quick")
    teacher = msd_core.train(workspace, training)
    order = settle_distilling(workspace, msd_core.DistillingRequest(**vars(request) | {"run": "brief"}))
    run = carry_out(workspace, order)
    delete_run(workspace, teacher)
    assert msd_core.predict_texts(run, ["afraid and hiding at work today"])["raw_probability"].notna().all()
    with pytest.raises(msd_core.UserError, match="deleted"):
        carry_out(workspace, order)
