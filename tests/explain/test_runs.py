"""Explaining stored runs of every kind, through the workspace layer and the command."""

import io
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.special import logit

from msd_core.cli.main import main
from msd_core.corpus.source import Source
from msd_core.errors import UserError
from msd_core.explain.attribution import Method
from msd_core.explain.faithfulness import delete_words
from msd_core.explain.words import split_words
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import start_round
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.explaining import explanations as explaining
from msd_core.workspace.explaining.explanations import (
    attention_for,
    check_deletion,
    explain,
    explain_text,
    graph_scores,
)
from msd_core.workspace.explaining.subjects import (
    answer_for,
    edited_subject,
    posts_to_explain,
    stored_subject,
    typed_subject,
)
from msd_core.workspace.graphs.evidence import word_shares
from msd_core.workspace.modelling.loading import using_model
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.prompting.asking import prompt_run
from msd_core.workspace.prompting.orders import PromptRequest
from msd_core.workspace.prompting.outside_runs import import_answers
from pages.widgets.explain.highlights import explained_card
from tests.explain.awkward import awkward_posts
from tests.tiny import tiny_backbone, toy_posts

TEXT = "Today my friend was AFRAID, afraid about work and home with the friend"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("explaining")


@pytest.fixture(scope="module")
def workspace(folder):
    return open_workspace(folder / "home")


@pytest.fixture(scope="module")
def corpus(workspace):
    posts = toy_posts(200).assign(id=lambda posts: "p" + posts.index.astype(str))
    return import_corpus(workspace, Source("toy.csv", posts.to_csv(index=False).encode()), "toy")


@pytest.fixture(scope="module")
def trained(workspace, corpus, folder):
    @cache
    def trained(model, tfidf=None):
        if model.startswith("bert"):
            request = TrainingRequest(model, "toy", backbone=str(tiny_backbone(folder)), recipe="quick")
            return train(workspace, request)
        (folder / "recipe.toml").write_text(f"[tfidf]\n{tfidf}")
        return train(
            workspace, TrainingRequest(model, "toy", recipe=str(folder / "recipe.toml") if tfidf else "tuned")
        )

    return trained


def raw(run, *texts):
    return predict_texts(run, texts)["raw_probability"].to_numpy()


@pytest.mark.parametrize(
    ("model", "tfidf"),
    [("logreg", "ngrams = 3"), ("naive-bayes", None), ("svm", None)],
)
def test_a_linear_models_scores_sum_to_its_log_odds(workspace, trained, model, tfidf):
    run = trained(model, tfidf)
    found = explain_text(workspace, run, TEXT)
    assert found.attribution.method is Method.EXACT
    unknown = logit(raw(run, "zzz yyy xxx")[0])
    assert unknown + found.attribution.scores.sum() == pytest.approx(logit(raw(run, TEXT)[0]))
    assert set(found.table().nlargest(2, "score")["text"]) == {"AFRAID", "afraid"}


def test_a_words_contribution_is_its_weight_times_its_feature(workspace, trained):
    run = trained("logreg", "ngrams = 1")
    scores = explain_text(workspace, run, "hiding at the picnic, hiding", "concealment").attribution.scores
    with using_model(run) as classifier:
        features = classifier.terms.features(pd.Series(["hiding at the picnic, hiding"])).toarray()[0]
        parts = pd.Series(features * classifier.estimators[1].slopes, classifier.terms.names)
    assert scores == pytest.approx(
        [parts["hiding"] / 2, 0, parts["the"], parts["picnic"], parts["hiding"] / 2]
    )


@pytest.mark.parametrize(
    ("model", "tfidf"), [("svm", 'estimator = { kernel = "rbf" }'), ("random-forest", None)]
)
def test_occlusion_removes_every_copy_of_a_word(workspace, trained, model, tfidf):
    run = trained(model, tfidf)
    found = explain_text(workspace, run, "my friend was AFRAID and afraid today")
    whole, without = logit(
        raw(run, "my friend was afraid and afraid today", "my friend was and today").clip(1e-3, 0.999)
    )
    assert found.attribution.method is Method.OCCLUSION
    assert found.attribution.scores[[3, 5]] == pytest.approx([(whole - without) / 2] * 2)
    assert whole > without


def test_a_local_prompted_run_is_explained_by_occlusion(workspace, folder):
    from transformers import AutoModelForSequenceClassification

    path = tiny_backbone(folder, "roberta")
    classes = {0: "entailment", 1: "contradiction"}
    AutoModelForSequenceClassification.from_pretrained(
        path, id2label=classes, initializer_range=1.0
    ).save_pretrained(path)
    import_corpus(workspace, Source("bare.csv", b"text\nmy friend was at home\n"), "bare")
    request = PromptRequest(str(path), "bare", template="afraid", backend="entailment", split="all")
    run = prompt_run(workspace, request)
    found = explain_text(workspace, run, "my friend was afraid")
    whole, without = logit(raw(run, "my friend was afraid", "my was afraid"))
    assert found.attribution.method is Method.OCCLUSION
    assert found.attribution.scores[1] == pytest.approx(whole - without) != 0
    # Its corpus has no labels to calibrate on.
    card = explained_card(workspace, typed_subject(workspace, "my friend was afraid"), found, None)
    assert "which is not calibrated" in card and "% chance" not in card
    with pytest.raises(UserError, match="too long"):
        explain_text(workspace, run, "my friend was afraid " * 30)


def test_a_run_with_no_model_gives_its_stored_reason(workspace, corpus):
    answers = Source("answers.csv", b"id,answer,reason\np0,yes,It names a fear\np1,no,It is calm\n")
    run = import_answers(workspace, corpus, answers)
    row = load_posts(corpus).query("post_id == 'p0'").index[0]
    subject = stored_subject(workspace, corpus, row)
    assert answer_for(workspace, run, subject)["reason"] == "It names a fear"
    assert answer_for(workspace, run, typed_subject(workspace, TEXT)) is None
    with pytest.raises(UserError, match="no model on this machine"):
        explain(workspace, run, subject)


def test_a_graph_run_has_its_text_branch_explained_and_its_shares_beside_it(workspace, trained):
    run, subject = trained("bert-gcn"), typed_subject(workspace, TEXT)
    found, predicted = explain(workspace, run, subject), predict_texts(run, [TEXT]).iloc[0]
    assert found.as_dict()["probability"] == predicted["probability"]
    assert found.attribution.output == pytest.approx(logit(predicted["p_text"]), abs=0.1)
    shares, scores = (
        word_shares(run, pd.DataFrame({"text": [TEXT]})).words["label"],
        graph_scores(run, subject, "label"),
    )
    assert scores.sum() == pytest.approx(shares.sum())
    assert scores[[4, 5]] == pytest.approx([shares["afraid"] / 2] * 2)


@settings(max_examples=5, derandomize=True, deadline=None)
@given(awkward_posts(least=70, most=80))
def test_offsets_hold_in_posts_longer_than_the_window(workspace, trained, post):
    text, spans = post
    words = explain_text(workspace, trained("bert-gcn"), text).as_dict()["words"]
    assert [[word["start"], word["end"]] for word in words] == spans
    assert all(text[word["start"] : word["end"]] == word["text"] and word["score"] for word in words)


def test_others_score_rightly_during_an_attribution_and_need_not_wait_for_its_end(workspace, trained):
    run, texts = trained("bert-gcn"), toy_posts(6, seed=3)["text"].tolist()
    long = " ".join([TEXT] * 12)
    expected, alone = raw(run, *texts), explain_text(workspace, run, long).attribution.scores
    finished, between_passes = threading.Event(), []

    def keep_scoring():
        seen = []
        while not finished.is_set():
            seen.append(raw(run, *texts))
        return seen

    with ThreadPoolExecutor(2) as pool:

        def let_another_score(_):
            # This would time out if the attribution held the model from start to end.
            between_passes.append(pool.submit(raw, run, *texts).result(timeout=60))

        racing = pool.submit(keep_scoring)
        try:
            together = explain_text(workspace, run, long, listener=let_another_score).attribution.scores
            attention_for(run, typed_subject(workspace, long))
        finally:
            finished.set()
    assert len(between_passes) > 1 and racing.result()
    assert all((scores == expected).all() for scores in between_passes + racing.result())
    assert (together == alone).all()


def test_a_stored_post_is_worked_out_once_and_typed_text_is_kept_for_nobody(
    workspace, corpus, trained, monkeypatch
):
    run, calls, attribute = trained("naive-bayes", None), [], explaining.attribute
    monkeypatch.setattr(explaining, "attribute", lambda *given: calls.append(1) or attribute(*given))
    own = {}
    for subject, total in (
        (lambda: stored_subject(workspace, corpus, 3), 1),
        (lambda: typed_subject(workspace, TEXT, own), 2),
        (lambda: typed_subject(workspace, TEXT), 4),
    ):
        explain(workspace, run, subject())
        explain(workspace, run, subject())
        assert len(calls) == total


def test_removing_the_telling_words_turns_the_answer(workspace, trained):
    run, subject = trained("naive-bayes", None), typed_subject(workspace, TEXT)
    deletion = check_deletion(subject, explain(workspace, run, subject))
    assert deletion.whole == predict_texts(run, [TEXT])["probability"].item()
    assert deletion.top[1] < 0.5 < deletion.whole


@pytest.mark.parametrize(
    ("sign", "flagged", "passed"), [(1, True, True), (-1, True, False), (1, False, True)]
)
def test_the_deletion_check_passes_true_scores_and_fails_reversed_ones(sign, flagged, passed):
    weights = dict(zip("abcdefghijklmnopqrst", np.repeat([0.1, 0.0, -0.1], [4, 12, 4]), strict=True))

    def score(texts):
        return np.array([0.5 + sum(map(weights.get, text.split())) for text in texts])

    words = split_words(" ".join(weights), redact=True)
    deletion = delete_words(words, sign * np.array(list(weights.values())), flagged, score, lambda _: None)
    assert deletion.moves()[0] == pytest.approx(0.4)
    assert deletion.passed == passed


def test_a_post_to_be_labelled_blind_is_neither_listed_nor_explained(workspace, corpus):
    add_person(workspace, "coder-a", "coder", [corpus])
    coder = acting_as(workspace, list_people(workspace)[-1])
    drawn = draw(workspace, corpus, Queue.AUDIT, limit=2)
    start_round(workspace, drawn, [coder.person])
    row, text = drawn.rows[0], load_posts(corpus)["text"][drawn.rows[0]]
    assert row in posts_to_explain(workspace, corpus, "", 1000)[0].index
    assert row not in posts_to_explain(coder, corpus, "", 1000)[0].index
    for ask in (
        lambda: stored_subject(coder, corpus, row),
        lambda: typed_subject(coder, text),
        lambda: edited_subject(coder, typed_subject(coder, TEXT), text, {}),
    ):
        with pytest.raises(UserError, match="blind"):
            ask()


@pytest.fixture
def msd(folder, trained, monkeypatch, capsys):
    def msd(*arguments):
        monkeypatch.setenv("MSD_HOME", str(folder / "home"))
        monkeypatch.setattr(sys, "argv", ["msd", "explain", trained("naive-bayes", None).name, *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, *capsys.readouterr()

    return msd


def test_the_command_gives_offsets_into_the_text_as_typed(msd, trained, monkeypatch):
    text = " 😭 write to me@example.org\r\nI’m so afraid today"
    status, out, _ = msd("--text", text, "--json")
    result = json.loads(out)
    assert status == 0
    assert [text[word["start"] : word["end"]] for word in result["words"]] == text.split()
    assert result["probability"] == predict_texts(trained("naive-bayes", None), [text])["probability"].item()
    assert result["completeness_error"] < 1e-9
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert json.loads(msd("--text", "-", "--json")[1]) == result
    assert msd("--text", text)[1].splitlines()[2].endswith("afraid")


def test_a_byte_that_is_not_utf_8_shifts_no_offset(msd):
    words = json.loads(msd("--text", "caf\udce9 so afraid", "--json")[1])["words"]
    assert (words[-1]["text"], words[-1]["start"]) == ("afraid", 8)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--text", " \u200b"], "no post"),
        (["--text", ". ,"], "no words"),
        (["--text", "a" * 100_001], "100,000"),
        (["--text", TEXT, "--factor", "coping"], "concealment"),
    ],
)
def test_the_command_refuses_bad_input(msd, arguments, said):
    status, out, err = msd(*arguments)
    assert (status, out) == (2, "")
    assert said in err
