"""A corpus's graph, apart from any model."""

import time
from dataclasses import dataclass

from msd_core.graph.building import build_graph
from msd_core.models.catalogue import MODELS
from msd_core.models.recipe import DEFAULT_RECIPE
from msd_core.schema import TRAIN
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus


@dataclass(frozen=True)
class GraphSize:
    posts: int
    words: int
    post_word_edges: int
    word_word_edges: int  # Each pair of words counts once.
    seconds: float


def measure_graph(corpus: Corpus) -> GraphSize:
    """Build the graph that the default recipe would: of the training posts, or of all if none is labelled."""
    posts, settings = load_posts(corpus), MODELS["bert-gcn"].recipe(DEFAULT_RECIPE).graph
    train = posts[posts["split"] == TRAIN]
    texts = (train if len(train) else posts)["text"].tolist()
    started = time.perf_counter()
    graph = build_graph(texts, window=settings.window, min_posts=settings.min_posts)
    seconds = time.perf_counter() - started
    return GraphSize(
        len(texts), len(graph.vocabulary.words), graph.post_word.nnz, graph.word_word.nnz // 2, seconds
    )
