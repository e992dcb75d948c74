"""How long the Graph page's server takes to answer, from a request to the JSON that it sends."""

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated

import numpy as np
import typer

from benchmarks.corpora import synthetic_posts
from msd_core.corpus.source import Source
from msd_core.figures.neighbourhood import Colouring, neighbourhood_drawing
from msd_core.figures.network import network_data
from msd_core.graph.neighbourhoods import PPMI, WORD, node_id, nodes_of
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.contents.corpora import find_corpus, import_corpus
from msd_core.workspace.graphs.building import GraphSource, graph_source, load_atlas
from msd_core.workspace.graphs.neighbourhoods import View, load_neighbourhood, opening_nodes, posts_behind
from msd_core.workspace.graphs.searching import search_graph


def serve(workspace: Workspace, source: GraphSource, view: View, selected: Sequence[str] = ()) -> str:
    network = load_neighbourhood(workspace, source, view)
    if selected:
        posts_behind(workspace, source, list(selected))
    return json.dumps(network_data(neighbourhood_drawing(network, Colouring.LEAN, "")))


def report(name: str, requests: Sequence[Callable[[], str]]) -> None:
    times, sizes = [], []
    for request in requests:
        started = time.perf_counter()
        sizes.append(len(request()))
        times.append(1000 * (time.perf_counter() - started))
    print(
        f"{name:44} median {median(times):6.0f} ms, slowest {max(times):6.0f} ms of {len(times):2}, "
        f"up to {max(sizes) / 1000:.0f} kB"
    )


def measure(workspace: Workspace, source: GraphSource, repeats: int) -> None:
    ask = partial(serve, workspace, source)

    def figure(seed: int) -> str:
        return ask(View(opening_nodes(workspace, source, seed)))

    def search(text: str) -> str:
        return ask(View(search_graph(workspace, source, text).nodes))

    report("First call, which builds the graph", [partial(figure, 0)])
    report("Figure 5, on ten other posts", [partial(figure, seed + 1) for seed in range(repeats)])

    atlas, opened = load_atlas(source), opening_nodes(workspace, source)
    network = load_neighbourhood(workspace, source, View(opened))
    commonest = np.argsort(atlas.graph.vocabulary.idf)[:repeats]
    common = [node_id(WORD, word) for word in commonest]
    for name, words in {"a word of it": list(nodes_of(network, WORD)), "the commonest words": common}.items():
        report(f"Expand {name}", [partial(ask, View((*opened, word)), [word]) for word in words[:repeats]])
    edges = [ends for *ends, kind in network.edges(data="kind") if kind == PPMI][:repeats]
    report("Read the posts behind an edge", [partial(ask, View(opened), ends) for ends in edges])
    report("Search for a phrase", [partial(search, f"{word} my") for word in atlas.words[commonest]])
    report("A full picture: 20 neighbours, threshold 0", [partial(ask, View((*opened, *common), 20, 0))] * 5)
    print(f"The graph has {len(atlas.rows):,} posts and {len(atlas.words):,} words.")


def main(
    posts: Annotated[int, typer.Option(help="The corpus's size.")] = 12_645,
    repeats: Annotated[int, typer.Option(help="Requests of each kind.")] = 20,
) -> None:
    with tempfile.TemporaryDirectory() as home:
        workspace = open_workspace(Path(home))
        table = synthetic_posts(posts).to_csv(index=False).encode()
        import_corpus(workspace, Source("posts.csv", table), "synthetic")
        measure(workspace, graph_source(find_corpus(workspace, "synthetic")), repeats)


if __name__ == "__main__":
    typer.run(main)
