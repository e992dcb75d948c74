import io
import re
import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest

from msd_core.corpus.source import Source
from msd_core.figures.neighbourhood import Colouring, neighbourhood_drawing
from msd_core.figures.style import NO_STRESS, STRESS
from msd_core.store.workspace import Role, open_workspace
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.access.permissions import NotAllowedError
from msd_core.workspace.contents.corpora import find_corpus, import_corpus, load_posts
from msd_core.workspace.graphs import building as graphs
from msd_core.workspace.graphs.building import graph_source, load_atlas, words_pattern
from msd_core.workspace.graphs.neighbourhoods import (
    View,
    export_graphml,
    load_neighbourhood,
    opening_nodes,
    posts_behind,
)
from msd_core.workspace.graphs.searching import search_graph
from tests.tiny import toy_posts


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("neighbourhoods")


@pytest.fixture(scope="module")
def workspace(home):
    return open_workspace(home)


def imported(workspace, name, posts):
    import_corpus(workspace, Source("posts.csv", posts.to_csv(index=False).encode()), name)
    return graph_source(find_corpus(workspace, name))


@pytest.fixture(scope="module")
def source(workspace):
    posts = toy_posts(150)
    return imported(workspace, "toy", posts.assign(text=posts["text"] + " n" + posts.index.astype(str)))


def around(workspace, source, search, **settings):
    return load_neighbourhood(
        workspace, source, View(search_graph(workspace, source, search).nodes, **settings)
    )


def opened(network):
    return [facts for _, facts in network.nodes(data=True) if facts.get("opened")]


def test_a_word_leans_by_the_training_labels(workspace, source):
    network = around(workspace, source, "Afraid, picnic")
    afraid, picnic = opened(network)
    training = load_posts(source.corpus).query("split == 'train'")
    assert afraid["stress_posts"] == afraid["posts"] == training["text"].str.contains("afraid").sum()
    assert afraid["lean"] > 0 > picnic["lean"]
    for facts, z in ((afraid, 3), (picnic, -3)):
        facts["lean"] = z
    colours = {dot.label: dot.colour for dot in neighbourhood_drawing(network, Colouring.LEAN, "").dots}
    assert (colours["afraid"], colours["picnic"]) == (STRESS, NO_STRESS)


def test_a_held_out_post_is_found_by_its_id_or_its_text(workspace, source):
    post = load_posts(source.corpus).query("split == 'test'").iloc[-1]
    for search in (post["post_id"], post["text"].upper()):
        [facts] = opened(around(workspace, source, search))
        assert (facts["text"], facts["in_graph"]) == (post["text"], False)


@pytest.mark.parametrize(("search", "advice"), [("afriad", "afraid"), ("(*[", "Try"), ("\u200b", "Try")])
def test_a_search_that_finds_nothing_gives_advice(workspace, source, search, advice):
    found = search_graph(workspace, source, search)
    assert not found.nodes
    assert advice in found.note


def test_a_hidden_post_is_neither_drawn_found_listed_nor_counted(workspace, source, monkeypatch):
    before = around(workspace, source, "afraid", neighbours=20)
    word = next(iter(before))
    node = next(other for other in before[word] if other.startswith("p"))
    row = int(node[1:])
    monkeypatch.setattr(graphs, "visible", lambda _, posts: posts.drop(row))

    after = load_neighbourhood(workspace, source, View((word, node), 20))
    assert node not in after
    assert after.nodes[word]["stress_posts"] == before.nodes[word]["stress_posts"] - 1
    assert not search_graph(workspace, source, load_posts(source.corpus).loc[row, "post_id"]).nodes
    assert row not in posts_behind(workspace, source, [word])[0].index
    assert all(node not in opening_nodes(workspace, source, seed) for seed in range(30))


def test_graphml_holds_the_picture_and_needs_the_right_to_export(workspace, source):
    view = View(opening_nodes(workspace, source), threshold=0)
    read = nx.read_graphml(io.BytesIO(export_graphml(workspace, source, view)))
    assert dict(read.nodes(data=True)) == dict(load_neighbourhood(workspace, source, view).nodes(data=True))
    assert set(nx.get_edge_attributes(read, "kind").values()) == {"TF-IDF", "PPMI"}

    add_person(workspace, "viewer-a", Role.VIEWER, corpora=[source.corpus])
    viewer = next(person for person in list_people(workspace) if person.name == "viewer-a")
    with pytest.raises(NotAllowedError, match="restricted"):
        export_graphml(acting_as(workspace, viewer), source, view)


def test_an_unlabelled_corpus_has_a_graph_with_no_leans(workspace):
    source = imported(workspace, "bare", toy_posts(12)[["text"]])
    network = load_neighbourhood(workspace, source, View(opening_nodes(workspace, source)))
    assert set(nx.get_node_attributes(network, "lean").values()) == {None}
    assert "Post: unlabelled" in [
        key.words for key in neighbourhood_drawing(network, Colouring.LEAN, "").legend
    ]


@pytest.mark.parametrize("texts", [["one", "two"], ["🌈", "!"]])
def test_posts_that_share_no_word_have_an_empty_graph(workspace, texts):
    source = imported(workspace, f"apart {texts[0]}", pd.DataFrame({"text": texts}))
    assert not load_atlas(source).graph.post_word.nnz
    assert not load_neighbourhood(workspace, source, View(opening_nodes(workspace, source)))


def test_only_whole_words_are_marked():
    pattern = words_pattern(["don't", "binary", "out", "author:x"])
    text = "Don’t shout, non-binary, out-going, 'out' or binary. author:x"
    assert re.findall(pattern, text, re.IGNORECASE) == ["Don’t", "out", "binary"]


def test_serving_a_neighbourhood_imports_no_torch(home, source):
    script = f"""
import sys
from pathlib import Path
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents import corpora
from msd_core.workspace.graphs import searching as graph_search
from msd_core.workspace.graphs import building as graphs
from msd_core.workspace.graphs import neighbourhoods
workspace = open_workspace(Path({str(home)!r}))
source = graphs.graph_source(corpora.find_corpus(workspace, "toy"))
view = neighbourhoods.View(graph_search.search_graph(workspace, source, "afraid").nodes)
assert neighbourhoods.load_neighbourhood(workspace, source, view) and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
