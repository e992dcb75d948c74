"""What the Graph page shows: a neighbourhood of a corpus's graph, and the posts behind its parts."""

from dataclasses import dataclass

import networkx as nx
import pandas as pd

from msd_core.graph.clusters import find_bridges, find_clusters
from msd_core.graph.graphml import graphml_bytes
from msd_core.graph.lean import log_odds
from msd_core.graph.links import is_link, term_title
from msd_core.graph.neighbourhoods import (
    FIGURE_WORDS,
    POST,
    WORD,
    figure_posts,
    neighbourhood,
    node_id,
    node_parts,
    nodes_of,
)
from msd_core.schema import LABEL, TRAIN
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.graphs.building import GraphSource, load_atlas, visible_posts, words_pattern

DEFAULT_THRESHOLD = 1.5
_MOST_BRIDGES = 5


@dataclass(frozen=True)
class View:
    opened: tuple[str, ...]
    neighbours: int = FIGURE_WORDS
    threshold: float = DEFAULT_THRESHOLD


def opening_nodes(workspace: Workspace, source: GraphSource, seed: int = 0) -> tuple[str, ...]:
    """The ten posts of the paper's figure 5. Another seed gives another ten."""
    rows = figure_posts(load_atlas(source), visible_posts(workspace, source)[LABEL], seed)
    return tuple(node_id(POST, row) for row in rows)


def nodes_around(workspace: Workspace, source: GraphSource, row: int) -> tuple[str, ...]:
    """A post and then its top words, which lead to other posts. Nothing if the person may not see it."""
    posts = visible_posts(workspace, source)
    if row not in posts.index:
        return ()
    words = load_atlas(source).post_words(posts.loc[[row]], FIGURE_WORDS).index
    return (node_id(POST, row), *(node_id(WORD, word) for word in words))


def load_neighbourhood(workspace: Workspace, source: GraphSource, view: View) -> nx.Graph:
    """The network, with the attributes that docs/formats.md lists for GraphML."""
    atlas, posts = load_atlas(source), visible_posts(workspace, source)
    network = neighbourhood(atlas, posts, view.opened, view.neighbours, view.threshold)

    rows = nodes_of(network, POST)
    for node, post in zip(rows, posts.loc[list(rows.values())].to_dict("records"), strict=True):
        network.nodes[node].update(
            kind="post",
            label=f"Post {post['post_id']}",
            text=post["text"],
            split=post["split"],
            stress=None if pd.isna(post[LABEL]) else bool(post[LABEL]),
            model_labelled=post["label_source"] == "machine",
            in_graph=rows[node] in atlas.rows,
        )

    # Only the labels that a model learns from, and none that is hidden: a rare word would give it away.
    labels = posts[LABEL].where(posts["split"] == TRAIN).reindex(atlas.rows).fillna(-1).to_numpy(dtype=int)
    stress, no_stress = atlas.count_posts(labels == 1), atlas.count_posts(labels == 0)
    leans = log_odds(stress, no_stress) if stress.any() and no_stress.any() else None
    for node, word in nodes_of(network, WORD).items():
        network.nodes[node].update(
            kind="link" if is_link(atlas.words[word]) else "word",
            label=term_title(atlas.words[word]),
            posts=len(atlas.posts_with(word)),
            stress_posts=int(stress[word]),
            no_stress_posts=int(no_stress[word]),
            lean=None if leans is None else float(leans[word]),
        )

    clusters = find_clusters(network)
    nx.set_node_attributes(network, clusters, "cluster")
    bridges = find_bridges(network, clusters)
    words = [node for node in bridges if network.nodes[node]["kind"] == "word"][:_MOST_BRIDGES]
    nx.set_node_attributes(network, {node: bridges[node] for node in words}, "bridging")
    return network


def cluster_words(network: nx.Graph) -> dict[int, list[str]]:
    """Each cluster's words, the best connected first."""
    found: dict[int, list[str]] = {}
    for node in sorted(nodes_of(network, WORD), key=lambda node: -len(network[node])):
        found.setdefault(network.nodes[node]["cluster"], []).append(network.nodes[node]["label"])
    return dict(sorted(found.items()))


def bridging_words(network: nx.Graph) -> dict[str, list[int]]:
    """The clusters that each bridging word touches, the strongest bridge first."""
    shares, clusters = (nx.get_node_attributes(network, name) for name in ("bridging", "cluster"))
    return {
        network.nodes[node]["label"]: sorted({clusters[other] for other in (node, *network[node])})
        for node in sorted(shares, key=lambda node: -shares[node])
    }


def posts_behind(workspace: Workspace, source: GraphSource, ends: list[str]) -> tuple[pd.DataFrame, str]:
    """The posts behind one node or the edge between two, and a pattern that finds its words in them."""
    atlas, posts = load_atlas(source), visible_posts(workspace, source)
    parts = list(map(node_parts, ends))
    words = [number for kind, number in parts if kind == WORD]
    if len(words) < len(parts):
        rows = pd.Index([number for kind, number in parts if kind == POST])
    elif len(words) == 2:
        rows = atlas.posts_joining(*words)
    else:
        rows = atlas.posts_with(*words)
    return posts.loc[rows[rows.isin(posts.index)]], words_pattern(atlas.words[word] for word in words)


def export_graphml(workspace: Workspace, source: GraphSource, view: View) -> bytes:
    require(workspace, Action.EXPORT_TEXT, source.corpus)
    return graphml_bytes(load_neighbourhood(workspace, source, view))
