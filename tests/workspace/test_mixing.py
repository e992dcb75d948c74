import numpy as np
import pandas as pd
import pytest

from msd_core.corpus.source import Source
from msd_core.evaluation.predictions import Rule
from msd_core.store.runs import SCORES
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.graphs.mixing import explain_choice, load_branches, remix
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.tiny import toy_posts


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = open_workspace(tmp_path_factory.mktemp("mixing"))
    table = toy_posts(120)[["text", "label"]].to_csv(index=False)
    import_corpus(workspace, Source("posts.csv", table.encode()), "toy")
    return workspace


def graph_run(workspace, folder, rule, recipe="tuned"):
    """Its text branch gives every post 0.105, and its graph branch gives each post its label."""
    run = train(workspace, TrainingRequest("logreg", "toy", recipe=recipe))
    labels = load_posts(run.corpus)["label"].to_numpy(dtype=float)
    pd.DataFrame({"p_text": np.full(len(labels), 0.105), "p_graph": labels}).to_parquet(folder / SCORES)
    return run.model_copy(update={"folder": folder, "facts": run.facts.model_copy(update={"rule": rule})})


@pytest.mark.parametrize(
    ("recipe", "threshold", "lambda_", "words"),
    [
        ("tuned", 0.5, 0.2, "peaks at λ = 0.45 (F1 1.000 against 0.000), but the best of many"),
        ("tuned", 0.6, 0.2, "λ was chosen at threshold 0.5, and this curve is drawn at the 0.6"),
        ("tuned", 0.5, 0.8, "Validation chose λ = 0.8: it beat 0.2"),
        ("paper", 0.5, 0.2, "fixes λ at 0.2"),
    ],
)
def test_the_choice_is_explained(workspace, tmp_path, recipe, threshold, lambda_, words):
    run = graph_run(workspace, tmp_path, Rule(threshold=threshold, lambda_=lambda_), recipe)
    explanation = explain_choice(run, load_branches(workspace, run, "validation").curve)
    assert words in explanation
    assert ("peaks" in explanation) == (recipe == "tuned" and lambda_ == 0.2)


def test_posts_that_the_run_trained_on_are_left_out(workspace, tmp_path):
    run = graph_run(workspace, tmp_path, Rule(threshold=0.5, lambda_=0.2))
    branches = load_branches(workspace, run, "train")
    assert branches.posts.empty
    assert branches.left_out == (load_posts(run.corpus)["split"] == "train").sum()


def test_posts_to_be_labelled_blind_are_left_out(workspace, tmp_path, monkeypatch):
    run = graph_run(workspace, tmp_path, Rule(threshold=0.5, lambda_=0.2))
    rows = load_branches(workspace, run, "test").posts.index
    monkeypatch.setattr("msd_core.workspace.graphs.mixing.visible", lambda _, posts: posts.drop(rows[:2]))
    branches = load_branches(workspace, run, "test")
    assert branches.posts.index.equals(rows[2:])
    assert branches.hidden == 2


def test_a_flag_turns_where_the_mix_crosses_the_threshold(workspace, tmp_path):
    run = graph_run(workspace, tmp_path, Rule(threshold=0.5, lambda_=0.2))
    branches = load_branches(workspace, run, "test")
    assert branches.flipping.tolist() == (branches.posts["label"] == 1).tolist()
    # 0.105 + λ × 0.895 reaches 0.5 at λ = 0.441.
    turning = remix(run, {"p_text": 0.105, "p_graph": 1.0}, 0.6)
    assert (turning.turns_at, turning.flagged) == (0.45, {0: False, 0.6: True, 1: True})
    assert remix(run, {"p_text": 0.105, "p_graph": 0.0}, 0.6).turns_at is None
