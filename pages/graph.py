"""Graph: walk through the posts and words that a graph model reads."""

import networkx as nx
import streamlit as st

from msd_core.figures.neighbourhood import Colouring, neighbourhood_drawing
from msd_core.graph.neighbourhoods import FIGURE_WORDS, PPMI
from msd_core.store.records import Run
from msd_core.workspace.graphs.building import GraphSource, graph_runs, graph_source, load_atlas
from msd_core.workspace.graphs.neighbourhoods import (
    DEFAULT_THRESHOLD,
    View,
    export_graphml,
    load_neighbourhood,
    posts_behind,
)
from pages.widgets.blurring import blur_switch
from pages.widgets.carrying import chosen_post
from pages.widgets.choosers import choose_corpus, choose_run
from pages.widgets.downloads import offer_file
from pages.widgets.graph_panel import selected_ends, show_selection, show_structure
from pages.widgets.graph_walk import SEARCH_KEY, Walk, current_walk
from pages.widgets.heading import page_head
from pages.widgets.links import link_to
from pages.widgets.network.component import show_network
from pages.widgets.notices import show_corpus_note, show_warning
from pages.widgets.posts import show_posts
from pages.widgets.visitor import current_workspace

workspace = current_workspace()


def choose_view(walk: Walk) -> tuple[View, Colouring]:
    search, colour, count, strength = st.columns([3, 3, 2, 2], vertical_alignment="top")
    search.text_input(
        "Search",
        key=SEARCH_KEY,
        on_change=walk.search,
        args=(workspace,),
        placeholder="A word, a phrase or a post's id",
        icon=":material/search:",
        autocomplete="off",
        max_chars=300,
    )
    colouring = colour.segmented_control("Colour by", list(Colouring), default=Colouring.LABEL, required=True)
    neighbours = count.slider(
        "Neighbours",
        1,
        20,
        FIGURE_WORDS,
        help="How many words, and how many posts, an expanded node brings in.",
    )
    threshold = strength.slider(
        "Word link strength (PPMI)",
        0.0,
        8.0,
        DEFAULT_THRESHOLD,
        step=0.25,
        help="Two words are joined if they occur together more often than chance would have it: at 1, nearly "
        "three times as often; at 3, twenty times. The model uses every edge above 0.",
    )
    return View(walk.opened, neighbours, threshold), colouring


def show_posts_behind(source: GraphSource, run: Run | None, network: nx.Graph, ends: list[str]) -> None:
    st.subheader(f"The posts behind this {'edge' if len(ends) == 2 else 'node'}", anchor=False)
    if len(ends) == 2 and network.edges[ends]["kind"] == PPMI:
        st.caption(f"Both words fall within a window of {source.window} words. The closest come first.")
    posts, pattern = posts_behind(workspace, source, ends)
    show_posts(posts, "graph_posts", pattern, corpus=source.corpus, run=run)


def describe_source(source: GraphSource, run: Run | None) -> str:
    atlas = load_atlas(source)
    whose = "The graph that this run uses" if run else "With no graph run yet, the default recipe's graph"
    held = "training posts" if source.corpus.report.splits["train"] else "posts"
    if source.transductive:
        held = "training, validation and test posts"
    return (
        f"{whose}: {len(atlas.rows):,} {held}, {len(atlas.words):,} words and "
        f"{atlas.graph.post_word.nnz + atlas.graph.word_word.nnz // 2:,} edges. "
        "Drag to move about, and hold Ctrl while you scroll to zoom."
    )


with page_head("Graph"):
    corpus = choose_corpus(workspace)
    run = choose_run(runs, "Graph run", corpus) if (runs := graph_runs(workspace, corpus)) else None
    blur_switch()
source = graph_source(corpus, run)
with st.spinner("Building the graph. This happens once for each corpus."):
    is_empty = not load_atlas(source).graph.post_word.nnz
if is_empty:
    st.info("These posts share too few words to make a graph. Choose a larger corpus.", icon=":material/hub:")
    link_to("data", "Import one")
    st.stop()

walk = current_walk(workspace, source, chosen_post(corpus.id))
view, colouring = choose_view(walk)
network = load_neighbourhood(workspace, source, view)
ends = selected_ends(network, walk)

picture, panel = st.columns([3, 1])
with picture:
    drawing = neighbourhood_drawing(network, colouring, walk.title)
    show_network(drawing, "graph_network", str(walk.picture), 420, " ".join(ends), walk.choose)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Start again", on_click=walk.show_figure, args=(workspace, walk.seed))
        st.button("Ten other posts", on_click=walk.show_figure, args=(workspace, walk.seed + 1))
        offer_file("Export GraphML", lambda: export_graphml(workspace, source, view), "graph.graphml", corpus)
    st.caption(describe_source(source, run))
with panel:
    if walk.note:
        show_warning(walk.note)
    if not network:
        show_warning("There is nothing here that you may see while you label these posts blind.")
    if network.graph["unopened"]:
        show_warning("The picture is full. Lower Neighbours, collapse a node or press Start here.")
    if network.graph["undrawn"]:
        show_warning(
            f"The weakest {network.graph['undrawn']:,} word edges are left out. Raise the link strength."
        )
    show_selection(network, walk)
    show_structure(network, colouring == Colouring.CLUSTER)
if ends:
    show_posts_behind(source, run, network, ends)
show_corpus_note(corpus)
