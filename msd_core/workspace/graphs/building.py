"""A corpus's graph, as a run or the default recipe builds it. Nothing here loads a model."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import pandas as pd

from msd_core.errors import UserError
from msd_core.graph.atlas import Atlas
from msd_core.graph.building import build_graph
from msd_core.graph.links import is_link
from msd_core.models.catalogue import MODELS
from msd_core.models.recipe import DEFAULT_RECIPE, GraphSettings
from msd_core.schema import SPLITS, TRAIN
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.contents.runs import list_runs


@dataclass(frozen=True)
class GraphSource:
    """All that decides a graph, so that runs which share one share its cache."""

    corpus: Corpus
    window: int
    min_posts: int
    links: bool
    transductive: bool


@dataclass(frozen=True)
class GraphSize:
    posts: int
    words: int
    post_word_edges: int
    word_word_edges: int  # Each pair of words counts once.
    seconds: float


def graph_runs(workspace: Workspace, corpus: Corpus) -> list[Run]:
    """Those trained on any version of `corpus`, newest first."""
    return [run for run in list_runs(workspace) if run.has_graph and run.corpus.id == corpus.id]


def graph_source(corpus: Corpus, run: Run | None = None) -> GraphSource:
    """A run's own graph, on the version that it trained on. With no run, the default recipe's."""
    if run is None:
        settings = _default_settings()
    elif run.has_graph and run.blueprint:
        corpus, settings = run.corpus, run.blueprint.recipe.graph
    else:
        raise UserError(f"The run '{run.name}' has no graph branch. Choose a run with a GCN or GAT head.")
    return GraphSource(corpus, settings.window, settings.min_posts, settings.links, settings.transductive)


def graph_posts(source: GraphSource) -> pd.DataFrame:
    """The posts that the graph is built from, in training's order. All of them, if none is labelled."""
    posts = load_posts(source.corpus)
    splits = SPLITS if source.transductive else [TRAIN]
    members = pd.concat(posts[posts["split"] == split] for split in splits)
    return members if len(members) else posts


def visible_posts(workspace: Workspace, source: GraphSource) -> pd.DataFrame:
    return visible(workspace, load_posts(source.corpus))


@lru_cache(maxsize=2)
def load_atlas(source: GraphSource) -> Atlas:
    return Atlas.of(graph_posts(source), window=source.window, min_posts=source.min_posts, links=source.links)


def measure_graph(corpus: Corpus) -> GraphSize:
    """Build the graph that the default recipe would."""
    source = graph_source(corpus)
    texts = graph_posts(source)["text"].tolist()
    started = time.perf_counter()
    graph = build_graph(texts, window=source.window, min_posts=source.min_posts)
    seconds = time.perf_counter() - started
    return GraphSize(
        len(texts), len(graph.vocabulary.words), graph.post_word.nnz, graph.word_word.nnz // 2, seconds
    )


def words_pattern(words: Iterable[str]) -> str:
    """A regular expression that finds a graph's words in a post, where the graph would find them."""
    choices = "|".join(re.escape(word).replace("'", "['’]") for word in words if not is_link(word))
    return rf"(?<!\w)(?<!\w['’-])(?:{choices})(?!['’-]?\w)" if choices else ""


@cache
def _default_settings() -> GraphSettings:
    return MODELS["bert-gcn"].recipe(DEFAULT_RECIPE).graph
