"""A neighbourhood of the post–word graph, as in the paper's figure 5."""

import math
from enum import StrEnum
from typing import Any

import networkx as nx

from msd_core.figures.network import Dot, Drawing, Key, Line, excerpt
from msd_core.figures.style import GRAPH_BRANCH, NEUTRAL, NO_STRESS, RUN_COLOURS, STRESS
from msd_core.graph.neighbourhoods import POST, PPMI, nodes_of

# A z-score from which a word leans a little, and one from which chance is an unlikely cause.
_SLIGHT, _CLEAR = 1.0, 1.96
_SLIGHTLY_STRESS, _SLIGHTLY_NO_STRESS = "#e9a877", "#8fc0e3"
_LEANS = {
    "Leans to stress": STRESS,
    "Slightly to stress": _SLIGHTLY_STRESS,
    "No clear lean": NEUTRAL,
    "Slightly away": _SLIGHTLY_NO_STRESS,
    "Leans away": NO_STRESS,
}
_LABELS = {True: ("stress", STRESS), False: ("no stress", NO_STRESS), None: ("unlabelled", NEUTRAL)}

Facts = dict[str, Any]


class Colouring(StrEnum):
    LABEL = "Label"
    LEAN = "Word's lean"
    CLUSTER = "Cluster"


def neighbourhood_drawing(network: nx.Graph, colouring: Colouring, title: str) -> Drawing:
    """`network` has the attributes that the workspace's `load_neighbourhood` gives it."""
    dots = [_dot(node, facts, colouring) for node, facts in network.nodes(data=True)]
    lines = []
    for first, second, edge in network.edges(data=True):
        weight, dashed = edge["weight"], edge["kind"] == PPMI
        width = min(0.9 + 0.3 * weight, 3) if dashed else min(0.4 * math.sqrt(weight) + 0.9, 4)
        tip = f"{edge_title(network, first, second)}\n{edge['kind']} {weight:.2f}. Click to read the posts."
        lines.append(Line((first, second), tip, GRAPH_BRANCH if dashed else NEUTRAL, width, dashed))
    posts = len(nodes_of(network, POST))
    subtitle = f"n = {posts:,} posts, {len(network) - posts:,} words and {len(lines):,} edges"
    return Drawing(title, subtitle, dots, lines, _legend(network, colouring))


def edge_title(network: nx.Graph, *ends: str) -> str:
    return " — ".join(excerpt(network.nodes[node]["label"], 40) for node in ends)


def describe_node(facts: Facts) -> str:
    if facts["kind"] == "post":
        outside = "" if facts["in_graph"] else " It is outside the graph, and joins it as a new post would."
        if facts["stress"] is None:
            return f"Unlabelled.{outside}"
        by = "Model-labelled" if facts["model_labelled"] else "Labelled"
        return f"{by}: {_LABELS[facts['stress']][0]}.{outside}"
    held = f"In {facts['posts']:,} of the graph's posts."
    if facts["lean"] is None:
        return held
    return (
        f"{held} {_lean(facts['lean'])}: {facts['stress_posts']:,} training posts with it are labelled "
        f"stress, and {facts['no_stress_posts']:,} no stress (z = {facts['lean']:+.1f})."
    )


def cluster_colour(cluster: int) -> str:
    return RUN_COLOURS[cluster - 1] if cluster <= len(RUN_COLOURS) else NEUTRAL


def _dot(node: str, facts: Facts, colouring: Colouring) -> Dot:
    is_post, title = facts["kind"] == "post", excerpt(facts["label"], 24)
    if colouring == Colouring.CLUSTER:
        colour = cluster_colour(facts["cluster"])
    elif is_post:
        colour = _LABELS[facts["stress"]][1]
    else:
        colour = _LEANS[_lean(facts["lean"] or 0)] if colouring == Colouring.LEAN else NEUTRAL
    tip, opened = f"{title}\n{describe_node(facts)}", facts.get("opened", False)
    if is_post:
        return Dot(node, "", tip, colour, "square", 13, ringed=opened, post=facts["text"])
    size = 6 + 3 * math.log10(facts["posts"])
    shape, size = ("diamond", size + 4) if "bridging" in facts else ("dot", size)
    return Dot(node, title, tip, colour, shape, size, ringed=opened)


def _lean(z: float) -> str:
    steps = (abs(z) >= _SLIGHT) + (abs(z) >= _CLEAR)
    return list(_LEANS)[2 - steps if z > 0 else 2 + steps]


def _legend(network: nx.Graph, colouring: Colouring) -> list[Key]:
    if colouring == Colouring.CLUSTER:
        count = max(nx.get_node_attributes(network, "cluster").values(), default=0)
        named = range(1, min(count, len(RUN_COLOURS)) + 1)
        keys = [Key("dot", cluster_colour(number), f"Cluster {number}") for number in named]
        keys += [Key("dot", NEUTRAL, "Smaller clusters")] if count > len(named) else []
        keys += [Key("square", NEUTRAL, "Post"), Key("dot", NEUTRAL, "Word")]
    else:
        drawn = set(nx.get_node_attributes(network, "stress").values())
        keys = [
            Key("square", colour, f"Post: {name}")
            for label, (name, colour) in _LABELS.items()
            if label in drawn
        ]
        words = _LEANS if colouring == Colouring.LEAN else {"Word, larger if common": NEUTRAL}
        keys += [Key("dot", colour, name) for name, colour in words.items()]
    return [
        *keys,
        Key("diamond", NEUTRAL, "Bridging word"),
        Key("ring", NEUTRAL, "Expanded"),
        Key("line", NEUTRAL, "Post holds word (TF-IDF)"),
        Key("dashes", GRAPH_BRANCH, "Words occur together (PPMI)"),
    ]
