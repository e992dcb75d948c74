"""The command line's contract."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from tests.tiny import toy_posts

METRICS = {
    "n",
    "precision",
    "recall",
    "f1",
    "weighted_f1",
    "macro_f1",
    "accuracy",
    "roc_auc",
    "threshold",
    "confusion",
}


def test_import_reports_counts_splits_and_skipped_rows(msd):
    posts = toy_posts(100).astype({"label": "Int8"})
    posts.loc[3, "text"], posts.loc[4, "label"] = "", None
    posts.to_csv("posts.csv", index=False)
    report = msd("import", "posts.csv", "--name", "mine")
    assert [report[key] for key in ("posts", "positive", "negative", "unlabelled")] == [99, 33, 65, 1]
    assert [(row["row"], row["reason"]) for row in report["skipped"]] == [(5, "empty")]
    assert report["splits"] == pytest.approx({"train": 68, "validation": 15, "test": 15}, abs=1)


def test_the_demo_is_there_in_a_new_workspace_and_its_metrics_are_those_of_its_predictions(msd):
    trained = msd("train", "logreg", "--corpus", "demo")
    assert trained["seconds"] > 0
    assert set(trained["test"]) >= METRICS
    assert "lambda" not in trained["test"]
    assert msd("evaluate", trained["run"]) == trained["test"]

    msd("export", "predictions", trained["run"], "--out", "all.csv")
    test = pd.read_csv("all.csv").query("split == 'test'")
    assert trained["test"]["n"] == len(test) == 180
    assert trained["test"]["f1"] == pytest.approx(f1_score(test["label"], test["flagged"]))
    assert trained["test"]["roc_auc"] == pytest.approx(roc_auc_score(test["label"], test["raw_probability"]))
    assert len(trained["test"]["factors"]) == 6


def test_predict_keeps_every_row_and_mixes_the_branches(msd, toy, tiny):
    run = msd("train", "bert-gcn", "--corpus", "toy", "--backbone", tiny, "--recipe", "quick")["run"]
    texts = ["afraid and hiding", "", "[deleted]", "a sunny picnic", "afraid and hiding"]
    pd.DataFrame({"id": list("abcda"), "text": texts}).to_csv("new.csv", index=False)

    assert msd("predict", run, "new.csv", "--out", "out.csv", "--lambda", 0.35)["scored"] == 3
    rows = pd.read_csv("out.csv")
    assert list(rows)[:8] == [
        *(
            "post_id",
            "status",
            "probability",
            "raw_probability",
            "flagged",
            "concealment",
            "p_text",
            "p_graph",
        )
    ]
    assert rows["post_id"].tolist() == list("abcda")
    assert rows["status"].tolist() == ["ok", "empty", "deleted", "ok", "ok"]
    assert rows["probability"].isna().tolist() == [False, True, True, False, False]
    np.testing.assert_allclose(rows["raw_probability"], 0.35 * rows["p_graph"] + 0.65 * rows["p_text"])
    for lambda_, branch in ((0, "p_text"), (1, "p_graph")):
        msd("predict", run, "new.csv", "--out", "out.csv", "--lambda", lambda_)
        np.testing.assert_array_equal(
            pd.read_csv("out.csv")["raw_probability"], pd.read_csv("out.csv")[branch]
        )
        assert msd("evaluate", run, "--lambda", lambda_)["lambda"] == lambda_


def test_a_file_with_no_usable_post_still_gives_its_rows(msd, toy):
    run = msd("train", "logreg", "--corpus", "toy")["run"]
    Path("new.csv").write_text("id,text\na,[removed]\n")
    msd("predict", run, "new.csv", "--out", "out.csv")
    assert pd.read_csv("out.csv")["status"].tolist() == ["deleted"]


def test_another_corpus_is_measured_without_the_posts_that_were_trained_on(msd, toy):
    run = msd("train", "logreg", "--corpus", "toy")["run"]
    msd("export", "posts", "toy", "--out", "posts.csv")
    posts = pd.read_csv("posts.csv")
    trained_on = posts["text"].isin(posts.query("split == 'train'")["text"])
    posts[["text", "label"]].assign(text=posts["text"].str.upper()).to_csv("copy.csv", index=False)
    copied = msd("import", "copy.csv", "--name", "copy")
    measured = msd("evaluate", run, "--corpus", "copy", "--split", "all")
    assert measured["n"] == (~trained_on).sum() == copied["posts"] - measured["left_out"]
    assert msd("evaluate", run, "--split", "train")["f1"] is None


def test_test_labels_change_nothing_that_is_learnt_or_chosen(msd, toy, tiny):
    msd("export", "posts", "toy", "--out", "posts.csv")
    posts = pd.read_csv("posts.csv")
    posts.loc[posts["split"] == "test", ["label", "concealment"]] ^= 1
    posts.to_csv("flipped.csv", index=False)
    msd("import", "flipped.csv", "--name", "flipped")
    for corpus in ("toy", "flipped"):
        msd("train", "bert-gcn", "--corpus", corpus, "--backbone", tiny, "--name", corpus)
        msd("export", "predictions", corpus, "--out", f"{corpus}-out.csv")
    pd.testing.assert_frame_equal(
        *(pd.read_csv(f"{name}-out.csv").drop(columns="label") for name in ("toy", "flipped"))
    )


def test_a_post_is_known_as_trained_on_whether_or_not_it_was_redacted(msd):
    posts = toy_posts(100)
    posts.assign(text=posts["text"] + " https://example.org/a u/someone").to_csv("linked.csv", index=False)
    trained = msd("import", "linked.csv", "--name", "redacted")["splits"]["train"]
    msd("import", "linked.csv", "--name", "raw", "--no-redact")
    run = msd("train", "logreg", "--corpus", "redacted")["run"]
    raw = msd("evaluate", run, "--corpus", "raw", "--split", "all")
    assert (raw["left_out"], raw["tuned_on"]) == (trained, 15)
    assert raw["roc_auc"] == msd("evaluate", run, "--split", "all")["roc_auc"]


def test_training_copies_of_the_users_validation_posts_are_dropped(msd):
    posts = toy_posts(60).assign(split=["train"] * 40 + ["validation"] * 10 + ["test"] * 10)
    posts.loc[0, "text"] = posts.loc[42, "text"]
    posts.to_csv("own.csv", index=False)
    report = msd("import", "own.csv", "--name", "own")
    assert [(row["row"], row["reason"]) for row in report["skipped"]] == [(2, "copy_of_validation_post")]
    assert report["splits"] == {"train": 39, "validation": 10, "test": 10}


def test_a_transductive_graph_takes_in_test_posts_and_no_unlabelled_ones(msd, tiny, tmp_path):
    posts = toy_posts(60).assign(split=["train"] * 40 + ["validation"] * 10 + ["test"] * 10)
    posts.loc[[58, 59], "text"] += " tested"
    pd.concat([posts, pd.DataFrame({"text": ["never labelled", "never labelled either"]})]).to_csv(
        "own.csv", index=False
    )
    Path("wide.toml").write_text('base = "quick"\n[graph]\ntransductive = true\n')
    msd("import", "own.csv", "--name", "own")
    msd("train", "bert-gcn", "--corpus", "own", "--backbone", tiny, "--recipe", "wide.toml")
    words = set(pd.read_parquet(next(tmp_path.rglob("words.parquet")))["words"])
    assert words & {"tested", "never", "labelled"} == {"tested"}


def test_a_baseline_with_another_solver_loads_again(msd, toy):
    Path("sgd.toml").write_text('[tfidf.estimator]\nsolver = "sgd"\n')
    run = msd("train", "mlp", "--corpus", "toy", "--recipe", "sgd.toml")["run"]
    assert msd("predict", run, "toy.csv", "--out", "out.csv")["scored"] == 240


def test_graph_counts_the_training_posts_graph(msd):
    texts = ["a b", "a b", "c d", "c d e"]
    pd.DataFrame({"id": list("wxyz"), "text": texts}).to_csv("few.csv", index=False)
    msd("import", "few.csv", "--name", "few")
    size = msd("graph", "--corpus", "few")
    assert [size[key] for key in ("posts", "words", "post_word_edges", "word_word_edges")] == [4, 4, 8, 2]
    assert msd("graph", "--corpus", "demo")["posts"] == 840


def test_runs_are_listed_renamed_and_deleted(msd, toy, tmp_path):
    names = [msd("train", "logreg", "--corpus", "toy")["run"] for _ in range(2)]
    assert names == ["toy-logreg", "toy-logreg-2"]
    msd("runs", "rename", names[0], "first try")
    folders = len(list((tmp_path / "home").glob("files/*/")))
    msd("runs", "delete", names[1], "--yes")
    assert [run["run"] for run in msd("runs", "list")["runs"]] == ["first try"]
    assert len(list((tmp_path / "home").glob("files/*/"))) == folders - 1


def test_a_collapsed_run_is_called_out(command, toy):
    Path("never.toml").write_text("[decision]\nthreshold = 1.0\nchoose = false\n")
    assert "same answer" in command("train", "logreg", "--corpus", "toy", "--recipe", "never.toml").err
    assert "same answer" in command("evaluate", "toy-logreg-never").err
    assert "(collapsed)" in command("runs", "list").out


def test_bad_input_exits_with_2_names_its_cause_and_writes_nothing(command, msd, toy, tmp_path):
    msd("train", "logreg", "--corpus", "toy", "--name", "first")
    toy_posts(9)[["text"]].to_csv("bare.csv", index=False)
    msd("import", "bare.csv", "--name", "bare")
    msd("corpora")
    Path("joint.toml").write_text("[graph]\njoint = true\n")
    before = sorted(tmp_path.rglob("*"))
    for arguments, cause in {
        "import toy.csv --name TOY": "already a corpus",
        "import toy.csv --name demo": "already a corpus",
        "import missing.csv --name new": "missing.csv",
        "train bert-gnc --corpus toy": "Did you mean bert-gcn",
        "train logreg --corpus other": "no corpus named",
        "train logreg --corpus bare": "no training posts",
        "train logreg --corpus toy --name First": "already a run",
        "train logreg --corpus toy --backbone x": "no backbone",
        "train logreg --corpus toy --recipe best": "no recipe",
        "train logreg --corpus toy --seed -1": "seed",
        "train bert --corpus toy --backbone home": "no usable backbone",
        "train bert --corpus toy --backbone ./no/such/folder": "no such folder",
        "evaluate second": "no run named",
        "evaluate first --lambda 0.5": "no graph branch",
        "evaluate first --split dev": "no split named",
        "evaluate first --corpus bare": "no labels",
        "predict first toy.csv --out out.docx": "must end in",
        "predict first toy.csv --out toy.csv": "would be lost",
        "study --corpus toy --models logreg+links --out study": "has none",
        "study --corpus toy --models bert,roberta --backbone home --out study": "just one",
        "study --corpus toy --models bert-gat --lambdas 0,1 --out study": "none to retrain",
        "train bert-gcn --corpus toy --recipe joint.toml": "one branch untrained",
        "study --corpus toy --models logreg --seeds 0 --out study": "seeds",
        "study --corpus toy --models logreg --out toy.csv": "cannot be made",
    }.items():
        outcome = command(*arguments.split())
        assert (outcome.status, outcome.out) == (2, ""), arguments
        assert cause in outcome.err, arguments
    assert sorted(tmp_path.rglob("*")) == before


def test_a_damaged_model_is_reported_and_its_predictions_still_open(command, msd, toy, tmp_path):
    trained = msd("train", "logreg", "--corpus", "toy")
    next(tmp_path.rglob("lines.safetensors")).write_bytes(b"damaged")
    outcome = command("predict", trained["run"], "toy.csv", "--out", "out.csv")
    assert (outcome.status, "missing or damaged" in outcome.err) == (2, True)
    assert msd("evaluate", trained["run"]) == trained["test"]


def test_a_run_needs_its_backbone_no_more(msd, toy, tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "moved")
    run = msd("train", "bert-cnn", "--corpus", "toy", "--backbone", folder, "--recipe", "quick")["run"]
    shutil.rmtree(folder)
    assert msd("predict", run, "toy.csv", "--out", "out.parquet")["scored"] == 240


def test_an_unexpected_error_does_not_print_its_message(command, monkeypatch):
    post = "I have told nobody"
    monkeypatch.setattr("msd_core.workspace.contents.runs.list_runs", lambda _: float(post))
    status = command("runs", "list").status
    assert "ValueError" in status
    assert post not in status
