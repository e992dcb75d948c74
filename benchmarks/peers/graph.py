"""Building the graph, and one training step on it."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor, nn

from benchmarks.peers.rows import Row, in_turn, timed
from msd_core.graph.building import Graph, build_graph
from msd_core.graph.words import words
from msd_core.models.catalogue import BACKBONES, MODELS
from msd_core.models.neural.device import pick_device
from msd_core.models.neural.edges import Edges
from msd_core.models.neural.graph_heads import GraphConvolution
from msd_core.schema import LABEL, TRAIN

_MODEL = MODELS["roberta-gcn"]
_RECIPE = _MODEL.recipe("tuned")
_WINDOW, _MIN_POSTS = _RECIPE.graph.window, _RECIPE.graph.min_posts


def building(posts: pd.DataFrame) -> Iterator[Row]:
    """Ours makes the whole graph. The loop makes only the word–word edges."""
    texts = posts.loc[posts["split"] == TRAIN, "text"].tolist()
    sides: list[Callable[[], Any]] = [
        partial(build_graph, texts, window=_WINDOW, min_posts=_MIN_POSTS),
        partial(_loop, texts),
    ]
    (ours, graph), (theirs, edges) = in_turn(sides, rounds=3)
    assert graph.word_word.nnz == 2 * len(edges) and np.isclose(
        graph.word_word.sum(), 2 * sum(edges.values())
    )
    quality = f"The same {len(edges):,} edges"
    yield Row.of_times("Building the graph", "A tight Python loop", ours, theirs, quality)


def _loop(texts: list[str]) -> dict[tuple[int, int], float]:
    """Words are numbered, and the inner loops are those of Counter and itertools, which are written in C."""
    posts = [words(text) for text in texts]
    in_posts = Counter(word for post in posts for word in set(post))
    numbers = {word: n for n, word in enumerate(word for word in in_posts if in_posts[word] >= _MIN_POSTS)}
    singles: Counter[int] = Counter()
    pairs: Counter[tuple[int, int]] = Counter()
    windows = 0
    for post in posts:
        tokens = [numbers[word] for word in post if word in numbers]
        for start in range(max(len(tokens) - _WINDOW + 1, 1) if tokens else 0):
            members = sorted(set(tokens[start : start + _WINDOW]))
            singles.update(members)
            pairs.update(combinations(members, 2))
            windows += 1
    ratios = (
        (pair, count * windows / (singles[pair[0]] * singles[pair[1]])) for pair, count in pairs.items()
    )
    return {pair: math.log(ratio) for pair, ratio in ratios if ratio > 1}


def stepping(posts: pd.DataFrame) -> Iterator[Row]:
    """Forward, backward and the optimiser's step, for the same GCN on the same states."""
    train = posts[posts["split"] == TRAIN]
    graph = build_graph(train["text"].tolist(), window=_WINDOW, min_posts=_MIN_POSTS)
    torch.manual_seed(0)
    features = torch.randn(len(train), BACKBONES[str(_MODEL.backbone)].width)
    labels = torch.tensor(train[[LABEL]].to_numpy(dtype=np.float32))
    head, edges = GraphConvolution(features.shape[1], 1, _RECIPE), Edges.of(graph.post_word, graph.vocabulary)
    adjacency = _adjacency(graph)
    nodes = torch.cat([features, features.new_zeros(len(graph.vocabulary.words), features.shape[1])])

    # Both sides' dense products are in the device's precision, through the same kernels.
    rounded, nodes = (part.to(pick_device().dtype) for part in (features, nodes))

    def ours() -> Tensor:
        return head.on_graph(rounded, edges, torch.empty(0))

    def theirs() -> Tensor:
        hidden = nn.functional.elu(_Symmetric.apply(adjacency, head.project(nodes).float()) + head.first_bias)
        hidden = nn.functional.dropout(hidden, _RECIPE.head.dropout, head.training)
        return _Symmetric.apply(adjacency, head.second(hidden))[: len(train)] + head.second_bias

    head.eval()
    difference = ((ours() - theirs()).norm() / theirs().norm()).item()
    head.train()
    optimiser = torch.optim.AdamW(head.parameters(), fused=True)

    def step(logits: Callable[[], Tensor]) -> None:
        nn.functional.binary_cross_entropy_with_logits(logits(), labels).backward()
        optimiser.step()
        optimiser.zero_grad()

    # Steps come in bursts, as in training, where each finds the processor's cache as the last one left it.
    bursts = [partial(timed, partial(step, side), repeats=10) for side in (ours, theirs)]
    mine, full = np.min([[burst()[0] for burst in bursts] for _ in range(20)], axis=0)
    yield Row.of_times(
        "A graph training step", "The full adjacency", mine, full, f"Logits within {difference:.2%}"
    )


def _adjacency(graph: Graph) -> Tensor:
    layout: Any = [[None, graph.post_word], [graph.post_word.T, graph.word_word]]
    blocks: Any = sparse.block_array(layout)
    whole = blocks + sparse.eye_array(blocks.shape[0])
    scale = sparse.diags_array(whole.sum(axis=1) ** -0.5)
    rows = sparse.csr_array(scale @ whole @ scale).astype(np.float32)
    rows.sort_indices()
    starts, columns, weights = (torch.from_numpy(part) for part in (rows.indptr, rows.indices, rows.data))
    return torch.sparse_csr_tensor(starts, columns, weights, rows.shape, check_invariants=True)


class _Symmetric(torch.autograd.Function):
    """torch's CSR product. Its own backward pass would transpose the matrix each time, for nothing."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, values: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix @ values

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix @ gradients[0]
