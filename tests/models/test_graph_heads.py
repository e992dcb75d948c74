import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit

from msd_core.graph.building import build_graph
from msd_core.models.catalogue import MODELS
from msd_core.models.interface import TrainingData
from msd_core.models.neural.edges import Constant, Edges
from msd_core.models.neural.graph_heads import GRAPH_HEADS
from msd_core.models.progress import Progress
from tests import naive
from tests.tiny import toy_posts

DENSE = {"gcn": naive.gcn, "gat": naive.gat}


def weights_of(head):
    return {name: value.cpu().double().numpy() for name, value in head.state_dict().items()}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", DENSE)
def test_a_head_equals_the_dense_equations(name, seed):
    random = np.random.default_rng(seed)
    posts = [list(random.choice(list("abcdefghijkl"), random.integers(0, 15))) for _ in range(12)]
    embeddings = random.normal(size=(len(posts), 6))
    torch.manual_seed(seed)
    head = GRAPH_HEADS[name](6, 3, MODELS[f"bert-{name}"].recipe("paper")).double().eval()
    for parameter in head.parameters():
        torch.nn.init.normal_(parameter, std=0.3)

    graph = build_graph([" ".join(post) for post in posts], window=4)
    edges, features = Edges.of(graph.post_word, graph.vocabulary), torch.tensor(embeddings)
    logits = head.on_graph(features, edges, torch.tensor(np.diff(graph.word_word.indptr)))

    matrix = naive.adjacency(posts, 4)
    expected = DENSE[name](matrix, naive.node_features(embeddings, len(matrix)), weights_of(head))
    np.testing.assert_allclose(logits.detach(), expected[: len(posts)], atol=1e-9)


@pytest.mark.parametrize("name", DENSE)
def test_a_jointly_trained_run_scores_its_posts_as_the_transductive_graph_does(name, toy_blueprint, fit):
    data = TrainingData(toy_posts(32), toy_posts(9, seed=1), toy_posts(9, seed=2)[["text"]])
    classifier = fit(toy_blueprint(f"bert-{name}", "paper", tuning={"epochs": 2}), data)
    texts = pd.concat([data.train, data.validation, data.others])["text"].tolist()

    with torch.no_grad():
        embeddings = classifier.text.pool(classifier.text.encoder.tokenize(texts)).cpu().numpy()
    matrix = naive.adjacency([text.split() for text in texts], 20)
    logits = DENSE[name](
        matrix, naive.node_features(embeddings, len(matrix)), weights_of(classifier.graph.head)
    )
    scores = classifier.predict(pd.DataFrame({"text": texts}), Progress())
    np.testing.assert_allclose(scores.graph[:, 0], expit(logits[: len(texts), 0]), atol=2e-3)


def test_the_graph_loss_reaches_the_encoder_in_joint_training(toy_blueprint, fit):
    def embeddings(epochs):
        blueprint = toy_blueprint("bert-gcn", "paper", tuning={"epochs": epochs}, graph={"train_lambda": 1.0})
        return fit(blueprint).text.encoder.model.get_input_embeddings().weight

    assert not torch.equal(embeddings(0), embeddings(1))


def test_an_inductive_graph_holds_training_words_only(toy_blueprint, fit):
    held_out = toy_posts(9, seed=1).assign(text="unseen words")
    graph = fit(
        toy_blueprint("bert-gcn", "quick"), TrainingData(toy_posts(32), held_out, held_out[["text"]])
    ).graph
    assert "hiding" in graph.vocabulary.words
    assert "unseen" not in graph.vocabulary.words


def test_an_author_node_carries_what_the_words_cannot(toy_blueprint, fit):
    def by_author(posts):
        return posts.assign(author=np.where(posts["label"], "a", "b"))

    data = TrainingData(by_author(toy_posts(96)), by_author(toy_posts(24, seed=1)), toy_posts(3)[["text"]])
    same_words = pd.DataFrame({"text": "my home", "author": ["a", "b", None]})
    plain, linked = (
        fit(toy_blueprint("bert-gcn", graph={"links": links}), data)
        .predict(same_words, Progress())
        .graph[:, 0]
        for links in (False, True)
    )
    assert np.ptp(plain) < 1e-6
    assert linked[0] > linked[2] > linked[1]


def test_the_sparse_product_has_the_right_gradient():
    matrix = build_graph(["a b c", "b c d d", "e"]).post_word
    values = torch.randn(matrix.shape[1], 2, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda values: Constant(matrix) @ values, values)


def test_a_step_in_bf16_has_nearly_the_gradients_of_one_in_fp32():
    torch.manual_seed(0)
    graph = build_graph(toy_posts(300)["text"].tolist())
    edges, features = Edges.of(graph.post_word, graph.vocabulary), torch.randn(300, 16)
    head = GRAPH_HEADS["gcn"](16, 2, MODELS["bert-gcn"].recipe("tuned")).eval()

    def gradients(dtype):
        loss = (head.on_graph(features.to(dtype), edges, None) - features[:, :2]).square().mean()
        return torch.autograd.grad(loss, list(head.parameters()))

    for coarse, fine in zip(gradients(torch.bfloat16), gradients(torch.float32), strict=True):
        assert (coarse - fine).norm() < 0.02 * fine.norm()


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    recipe = MODELS["bert-gcn"].recipe("tuned").changed({"head": {"hidden": 1, "dropout": 0.2}})
    head = GRAPH_HEADS["gcn"](1, 1, recipe)
    torch.nn.init.ones_(head.second.weight)
    messages = head._message(torch.ones(100_001, 1))
    assert (messages == 0).float().mean().item() == pytest.approx(0.2, abs=0.005)
    assert messages.mean().item() == pytest.approx(1, abs=0.005)
    in_both = (messages == 0) & (head._message(torch.ones(100_001, 1)) == 0)
    assert in_both.float().mean().item() == pytest.approx(0.2**2, abs=0.005)
