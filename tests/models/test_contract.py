"""What every model promises, checked on every real architecture with every head, and in each recipe."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from msd_core.models.catalogue import BASELINES, HEADS, MODELS
from msd_core.models.progress import Progress
from tests.tiny import ARCHITECTURES, WINDOW, toy_posts

ON_BERT = ["bert", *(f"bert-{head}" for head in HEADS)]
CASES = [
    *((model, recipe, "bert") for model in (*BASELINES, "bilstm") for recipe in ("tuned", "paper")),
    *((model, "tuned", kind) for kind in ARCHITECTURES for model in ON_BERT),
    # The paper's recipe is slow. Its heads pool a single token, which an encoder and a decoder place apart.
    *(("bert", "paper", kind) for kind in ARCHITECTURES),
    *((model, "paper", "bert") for model in ON_BERT[1:]),
    ("bert-gcn", "paper", "gpt2"),
    *((model, "quick", kind) for kind in ARCHITECTURES for model in ("bert", "bert-gcn")),
]
ODD_TEXTS = ["x", "🏳️‍🌈", "</s> <mask> <pad> [SEP]", "sunny " * 3 * WINDOW, "unheard-of wörds"]


def branches(classifier, posts):
    scores = classifier.predict(posts, Progress())
    return np.stack([branch for branch in (scores.text, scores.graph) if branch is not None])


@pytest.mark.parametrize(("model", "recipe", "architecture"), CASES)
def test_a_model_learns_saves_reloads_and_scores(model, recipe, architecture, toy_blueprint, fit, tmp_path):
    blueprint = toy_blueprint(model, recipe, architecture)
    if blueprint.recipe.graph.joint:
        # From random weights, a single token is slow to sum up a post.
        blueprint = toy_blueprint(model, recipe, architecture, tuning={"epochs": 14, "keep": "loss"})
    classifier = fit(blueprint)
    unseen = toy_posts(30, seed=2)
    posts = pd.concat([unseen[["text"]], pd.DataFrame({"text": ODD_TEXTS})], ignore_index=True)
    scores = branches(classifier, posts)

    assert scores.shape == (1 + MODELS[model].has_graph, len(posts), 2)
    assert ((scores >= 0) & (scores <= 1)).all()
    decisive = scores[0] if len(scores) == 1 else 0.8 * scores[0] + 0.2 * scores[1]
    assert np.mean((decisive[:30, 0] >= 0.5) == unseen["label"]) >= 0.9
    if blueprint.recipe.factor_weight:
        assert roc_auc_score(unseen["concealment"], decisive[:30, 1]) >= 0.75
    if not blueprint.recipe.graph.joint:
        assert roc_auc_score(unseen["label"], scores[-1, :30, 0]) >= 0.9

    classifier.save(tmp_path)
    assert {path.suffix for path in tmp_path.rglob("*.*")} <= {".json", ".parquet", ".safetensors", ".skops"}
    reloaded = type(classifier).load(blueprint, tmp_path)
    np.testing.assert_allclose(branches(reloaded, posts[::-1])[:, ::-1], scores, atol=0.01)
    for row in (0, 30, 33):
        np.testing.assert_allclose(branches(reloaded, posts.iloc[[row]]), scores[:, [row]], atol=0.01)
    assert branches(reloaded, posts.iloc[:0]).shape == (len(scores), 0, 2)


@pytest.mark.parametrize("recipe", ["tuned", "quick", "paper"])
def test_every_model_in_the_catalogue_has_each_recipe(recipe):
    assert {model.recipe(recipe).name for model in MODELS.values()} == {recipe}


@pytest.mark.parametrize(("model", "most"), [("bert-cnn", 0), ("bert-cnn", 131), ("bert-gcn", 131)])
def test_a_large_corpus_is_scored_alike_and_no_training_post_is_read_twice(
    model, most, toy_blueprint, toy_data, fit, monkeypatch
):
    classifier = fit(toy_blueprint(model, "quick"))
    posts = pd.concat([toy_data.train, toy_posts(60, seed=5)]).sample(frac=1, random_state=0)
    encoder, read = classifier.text.encoder, []
    tokenize = encoder.tokenize
    monkeypatch.setattr("msd_core.models.neural.classifier._CHUNK_POSTS", 40)
    monkeypatch.setattr("msd_core.models.neural.classifier._MOST_CACHED_POSTS", most)
    monkeypatch.setattr(encoder, "tokenize", lambda texts: read.extend(texts) or tokenize(texts))
    first, again = branches(classifier, posts), branches(classifier, posts)
    assert read and set(toy_data.train["text"]).isdisjoint(read)
    assert len(classifier._states._pooled) <= max(most, len(toy_data.train) + len(toy_data.validation))
    classifier._states = None
    for scores in (first, again):
        np.testing.assert_allclose(scores, branches(classifier, posts), atol=0.01)
