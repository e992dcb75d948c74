"""What stands beside the network: the selection, the clusters and the bridging words."""

from html import escape

import networkx as nx
import streamlit as st

from msd_core.figures.neighbourhood import cluster_colour, describe_node, edge_title
from msd_core.figures.network import excerpt, line_id
from msd_core.workspace.graphs.neighbourhoods import bridging_words, cluster_words
from pages.widgets.blurring import veiled
from pages.widgets.graph_walk import Walk

_LISTED_CLUSTERS, _WORDS_EACH = 8, 4


def selected_ends(network: nx.Graph, walk: Walk) -> list[str]:
    """The selected node, or the two ends of the selected edge. Empty where it is no longer drawn."""
    ends = (walk.selected or "").split()
    drawn = network.has_edge(*ends) if len(ends) == 2 else bool(ends) and ends[0] in network
    return ends if drawn else []


def show_selection(network: nx.Graph, walk: Walk) -> None:
    """Its lists do what clicks do, for someone who uses a keyboard."""
    ends = selected_ends(network, walk)
    names = {node: edge_title(network, node) for node in network}
    _pick(walk, "Expand a node", dict(sorted(names.items(), key=lambda item: item[1])))
    if len(ends) == 2:
        edge = network.edges[ends]
        _describe(edge_title(network, *ends), f"{edge['kind']} {edge['weight']:.2f}. Its posts are below.")
    elif ends:
        node = ends[0]
        facts = network.nodes[node]
        _describe(names[node], describe_node(facts))
        if "text" in facts:
            st.html(veiled(f'<p dir="auto">{escape(excerpt(facts["text"], 140))}</p>'))
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Start here", on_click=walk.centre, args=(node,))
            st.button("Collapse", on_click=walk.collapse, args=(node,), disabled=walk.opened == (node,))
        _pick(walk, "Read an edge", {line_id((node, other)): names[other] for other in network[node]})
    else:
        st.caption("Click a node to expand it, or an edge to read the posts behind it.")


def show_structure(network: nx.Graph, coloured: bool) -> None:
    """`coloured` says whether the network is coloured by cluster."""
    clusters = cluster_words(network)
    rows = [
        _row(
            f'<span style="color:{cluster_colour(number) if coloured else "inherit"}">●</span> {number}',
            ", ".join(excerpt(word, 24) for word in words[:_WORDS_EACH]),
        )
        for number, words in list(clusters.items())[:_LISTED_CLUSTERS]
    ]
    if len(clusters) > _LISTED_CLUSTERS:
        rows.append(_row("", f"and {len(clusters) - _LISTED_CLUSTERS} smaller"))
    bridges = [
        _row(f"◆ {escape(excerpt(word, 24))}", f"joins {', '.join(map(str, touched))}")
        for word, touched in bridging_words(network).items()
    ]
    st.html(
        f'<div style="font-size:0.875rem"><b>Clusters in this picture</b>{"".join(rows)}'
        f"<br><b>Bridging words</b>{''.join(bridges) or _row('', 'No word joins two clusters.')}</div>"
    )


def _pick(walk: Walk, label: str, names: dict[str, str]) -> None:
    key = f"graph_pick_{label}"

    def take() -> None:
        if chosen := st.session_state[key]:
            walk.choose(chosen)
        st.session_state[key] = None

    st.selectbox(
        label,
        list(names),
        index=None,
        format_func=lambda target: names.get(target, ""),
        key=key,
        on_change=take,
        placeholder=label,
        label_visibility="collapsed",
    )


def _describe(title: str, words: str) -> None:
    st.html(f'<div class="msd-run"><strong>{escape(title)}</strong><small>{escape(words)}</small></div>')


def _row(markup: str, text: str) -> str:
    return f'<div>{markup} <span class="msd-fact">{escape(text)}</span></div>'
