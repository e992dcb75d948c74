"""The evidence of real runs, read back from the store, against their own scores and the dense equations."""

from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit

from msd_core.corpus.source import Source
from msd_core.errors import UserError
from msd_core.evaluation.predictions import column
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.graphs import evidence as module
from msd_core.workspace.graphs.building import graph_source, load_atlas
from msd_core.workspace.graphs.evidence import graph_evidence, word_shares
from msd_core.workspace.modelling.loading import using_model
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests import naive
from tests.tiny import tiny_backbone, toy_posts

_HEAD = "[head]\nepochs = 8\nhidden = 16\nrate = 2e-2\n"
RECIPES = {
    "quick": f'base = "quick"\n{_HEAD}',
    "linked": f'base = "quick"\n{_HEAD}[graph]\nlinks = true\n',
    "paper": f'base = "paper"\n{_HEAD}[tuning]\nepochs = 2\n',
}
EVERY_KIND = pytest.mark.parametrize(
    "kind", [("gcn", "quick"), ("gat", "quick"), ("gcn", "linked"), ("gcn", "paper"), ("gat", "paper")]
)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = open_workspace(tmp_path_factory.mktemp("evidence"))
    posts = toy_posts(90).assign(author=[f"writer-{number % 30}" for number in range(90)])
    import_corpus(workspace, Source("posts.csv", posts.to_csv(index=False).encode()), "toy")
    return workspace


@pytest.fixture(scope="module")
def run_of(workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    backbone = str(tiny_backbone(folder))

    @cache
    def run_of(head, recipe):
        (file := folder / f"{recipe}.toml").write_text(RECIPES[recipe])
        return train(workspace, TrainingRequest(f"bert-{head}", "toy", backbone=backbone, recipe=str(file)))

    return run_of


def typed(text):
    return pd.DataFrame({"text": [text]})


@EVERY_KIND
def test_the_parts_sum_to_the_logit_that_the_run_gave(workspace, run_of, kind):
    run = run_of(*kind)
    assert run.targets == ("label", "concealment")
    stored = load_predictions(workspace, run).groupby("split").head(2)
    for row in stored.index:
        shares = word_shares(run, stored.loc[[row], ["text"]])
        total = shares.words.sum() + shares.self_loop + shares.bias
        given = [stored.loc[row, column("p_graph", target)] for target in run.targets]
        np.testing.assert_allclose(expit(total), given, atol=2e-4)
        assert shares.words["label"].abs().min() > 0
    assert shares.learnt == (("label",) if kind[1] == "paper" else run.targets)


@EVERY_KIND
@pytest.mark.parametrize("text", ["Afraid, AFRAID &amp; hiding from me@example.org", "zebra", "🌈"])
def test_a_typed_post_is_read_as_scoring_reads_it(run_of, kind, text):
    run = run_of(*kind)
    shares = word_shares(run, typed(text))
    assert set(shares.words.index) == ({"afraid", "hiding"} if "hiding" in text else set())
    assert expit(shares.logit["label"]) == pytest.approx(predict_texts(run, [text])["p_graph"][0], abs=1e-6)


def test_each_share_is_its_term_in_the_dense_equations(run_of):
    run = run_of("gcn", "paper")
    posts = load_posts(run.corpus)
    tokens = [text.split() for text in posts["text"]]
    with using_model(run) as classifier, torch.no_grad():
        states = classifier.text.pool(classifier.text.encoder.tokenize(posts["text"].tolist())).numpy()
        weights = {name: value.numpy() for name, value in classifier.graph.head.state_dict().items()}
    matrix = naive.adjacency(tokens, 20)
    scale = matrix.sum(axis=1) ** -0.5
    matrix = scale[:, None] * matrix * scale
    first = matrix @ naive.node_features(states, len(matrix)) @ weights["first.weight"].T
    terms = matrix[0] * (naive.elu(first + weights["first_bias"]) @ weights["second.weight"][0])
    expected = pd.Series(terms[len(posts) :], sorted({word for post in tokens for word in post}))

    shares = word_shares(run, posts.iloc[[0]])
    assert shares.words["label"].to_dict() == pytest.approx(expected[expected != 0].to_dict(), abs=2e-3)
    assert shares.self_loop["label"] == pytest.approx(terms[0], abs=2e-3)


@EVERY_KIND
def test_the_graph_page_builds_the_graph_that_the_run_stored(run_of, kind):
    run = run_of(*kind)
    stored, built = pd.read_parquet(run.folder / "words.parquet"), load_atlas(graph_source(run.corpus, run))
    assert built.words.tolist() == stored["words"].tolist()
    np.testing.assert_allclose(built.graph.vocabulary.degrees, stored["degrees"])


@EVERY_KIND
@pytest.mark.parametrize("target", ["label", "concealment"])
def test_only_labelled_training_posts_that_share_a_word_are_evidence(workspace, run_of, kind, target):
    run, post = run_of(*kind), typed("hiding picnic")
    evidence = graph_evidence(workspace, run, post, word_shares(run, post), target)
    training = load_posts(run.corpus).query("split == 'train'")
    sharing = training[training["text"].str.contains("hiding|picnic")]
    assert evidence.reaching == len(sharing)
    assert set(evidence.posts.index) == set(sharing.index)
    for word in ("hiding", "picnic"):
        labels = Counter(sharing.loc[sharing["text"].str.contains(word), target])
        assert evidence.words.loc[word, ["positive", "negative"]].tolist() == [labels[1], labels[0]]


def test_posts_are_ranked_by_their_portion_of_each_word(workspace, run_of):
    run, post = run_of("gcn", "quick"), typed("hiding at home")
    shares = word_shares(run, post)
    training = load_posts(run.corpus).query("split == 'train'")
    edges = pd.Series(naive.tf_idf_edges([text.split() for text in training["text"]])).unstack(fill_value=0)
    edges = edges.div((1 + edges.sum(axis=1)) ** 0.5, axis=0).set_axis(training.index)[["hiding", "home"]]
    expected = edges / edges.sum() @ shares.words["label"].abs()

    evidence = graph_evidence(workspace, run, post, shares)
    np.testing.assert_allclose(expected[evidence.posts.index], expected.nlargest(len(evidence.posts)))


def test_neither_the_post_itself_nor_a_hidden_one_is_evidence(workspace, run_of, monkeypatch):
    run = run_of("gcn", "quick")
    post = load_posts(run.corpus).query("split == 'train'").iloc[[0]]
    shares = word_shares(run, post)
    before = graph_evidence(workspace, run, post, shares)
    assert before.in_graph
    assert post.index[0] not in before.posts.index

    hidden = before.posts.index[0]
    monkeypatch.setattr(module, "visible", lambda _, posts: posts.drop(hidden))
    after = graph_evidence(workspace, run, post, shares)
    assert hidden not in {*after.posts.index, *after.paths["row"]}
    assert after.reaching == before.reaching - 1


def test_a_run_with_no_graph_is_refused(workspace):
    with pytest.raises(UserError, match="no graph branch"):
        word_shares(train(workspace, TrainingRequest("logreg", "toy")), typed("hiding"))
