"""Where someone has got to in the graph: the nodes they have expanded, and what they have selected."""

from dataclasses import dataclass

import streamlit as st

from msd_core.store.workspace import Workspace
from msd_core.workspace.graphs.building import GraphSource
from msd_core.workspace.graphs.neighbourhoods import nodes_around, opening_nodes
from msd_core.workspace.graphs.searching import search_graph

SEARCH_KEY = "graph_search"


@dataclass
class Walk:
    source: GraphSource
    post: int | None  # The row that was open on other pages when it began.
    opened: tuple[str, ...] = ()
    selected: str | None = None  # A node's id, or an edge's: those of its two ends, with a space between.
    title: str = ""
    note: str = ""
    seed: int = 0
    picture: int = 0  # Each new number is laid out afresh.

    def start(self, nodes: tuple[str, ...], title: str) -> None:
        self.opened, self.title, self.note = nodes, title, ""
        self.selected = nodes[0] if len(nodes) == 1 else None
        self.picture += 1

    def show_figure(self, workspace: Workspace, seed: int) -> None:
        st.session_state[SEARCH_KEY], self.seed = "", seed
        self.start(opening_nodes(workspace, self.source, seed), "Posts and their top words")

    def centre(self, node: str) -> None:
        st.session_state[SEARCH_KEY] = ""
        self.start((node,), "Around one node")

    def search(self, workspace: Workspace) -> None:
        if not (search := st.session_state[SEARCH_KEY]).strip():
            self.show_figure(workspace, self.seed)
            return
        found = search_graph(workspace, self.source, search)
        if found.nodes:
            self.start(found.nodes, "Around your search")
        self.note = found.note

    def choose(self, target: str) -> None:
        """Select a node or an edge, and expand the node."""
        self.selected, self.note = target, ""
        if " " not in target and target not in self.opened:
            self.opened += (target,)

    def collapse(self, node: str) -> None:
        self.opened, self.selected = tuple(other for other in self.opened if other != node), None


def current_walk(workspace: Workspace, source: GraphSource, post: int | None) -> Walk:
    """This session's walk. Another graph or `post` starts it again: there, or on the paper's figure 5."""
    last = st.session_state.get("graph_walk")
    if last is not None and last.source == source and post in (None, last.post):
        return last
    walk = Walk(source, post, picture=last.picture if last else 0)
    if post is not None and (nodes := nodes_around(workspace, source, post)):
        st.session_state[SEARCH_KEY] = ""
        walk.start(nodes, "Around the post that you opened")
        walk.selected = nodes[0]
    else:
        walk.show_figure(workspace, seed=0)
    st.session_state["graph_walk"] = walk
    return walk
