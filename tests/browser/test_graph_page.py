"""The Graph page, and the graph's evidence for a flip on the λ page. Every post and name is hostile."""

import networkx as nx
import pytest
from playwright.sync_api import expect

from msd_core.corpus.options import ImportOptions
from tests.browser.acting import choose, enter, listed_texts, press
from tests.misleading import add_corpus
from tests.tiny import toy_posts

NAME = "![](//outside.invalid/a) <script>alert(1)</script>"
HOSTILE = f"{NAME} <img src=//outside.invalid/b onerror=alert(2)> <a href=x>"
VIEW = "document.querySelector('.msd-network').view"


@pytest.fixture(scope="module")
def corpus(workspace):
    posts = toy_posts(150)
    tails = [f" pair{n % 40} tag{n % 23} {HOSTILE}" for n in posts.index]
    ids = [f"<img src=//outside.invalid/{n}>" for n in posts.index]
    return add_corpus(
        workspace, NAME, posts.assign(text=posts["text"] + tails, id=ids), ImportOptions(redact=False)
    )


def settled(tab):
    tab.wait()
    tab.page.wait_for_selector(".msd-network[aria-busy=false]")
    tab.page.wait_for_function(f"() => !{VIEW}.network.view.viewFunction")
    return tab.page.evaluate(f"{VIEW}.network.getPositions()")


def point_at(tab, *nodes):
    """Move the real pointer to a node, or to the middle of the edge between two."""
    x, y = tab.page.evaluate(
        f"""ids => {{
            const {{network, canvas}} = {VIEW}, corner = canvas.getBoundingClientRect();
            const places = ids.map(id => network.canvasToDOM(network.getPosition(id)));
            return ["x", "y"].map(a => corner[a] + places.reduce((sum, p) => sum + p[a], 0) / ids.length);
        }}""",
        nodes,
    )
    tab.page.mouse.move(x, y, steps=2)
    return x, y


def drawn(tab, part):
    return tab.page.evaluate(f"{VIEW}.{part}.get()")


def pixels(tab, colour):
    return tab.page.locator(".msd-network canvas").evaluate(
        """(canvas, colour) => {
            const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            let count = 0;
            for (let i = 0; i < data.length; i += 4) count += colour.every((part, j) => data[i + j] === part);
            return count;
        }""",
        list(bytes.fromhex(colour)),
    )


def test_figure_5_is_drawn_and_a_click_expands_a_word_in_place(dashboard, corpus, open_tab):
    tab = open_tab(dashboard, None, viewport={"width": 1440, "height": 1100})
    received = []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    tab.goto(f"graph?corpus={corpus.id}")
    before = settled(tab)
    posts = [node for node in before if node.startswith("p")]
    assert len(posts) == 10
    assert sum(not edge["dashes"] for edge in drawn(tab, "edges")) == 50
    assert any(edge["dashes"] for edge in drawn(tab, "edges"))
    assert min(pixels(tab, "d55e00"), pixels(tab, "2b87c8")) > 100
    expect(tab.page.get_by_text("the default recipe's graph")).to_be_visible()
    expect(tab.page.get_by_label("Legend")).to_contain_text("Words occur together (PPMI)")

    point_at(tab, posts[0])
    expect(tab.page.locator(".msd-network .tip")).to_contain_text(HOSTILE)

    word = next(node for node in drawn(tab, "nodes") if node["label"].startswith("tag"))
    received.clear()
    tab.page.mouse.click(*point_at(tab, word["id"]))
    expect(tab.page.get_by_role("heading", name="The posts behind this node")).to_be_visible()
    after = settled(tab)
    assert set(after) > set(before)
    assert {node: after[node] for node in before} == before
    assert all(f" {word['label']} {HOSTILE}" in text for text in listed_texts(tab))
    assert 0 < sum(map(len, received)) < 150_000, "Neither the library nor the corpus should travel."

    assert not tab.page.evaluate(f"{VIEW}.network.renderer.renderingActive"), "It should be at rest."

    press(tab, "Collapse")
    assert settled(tab) == before

    tab.page.emulate_media(color_scheme="dark")
    tab.page.wait_for_function(f"() => {VIEW}.network.nodesHandler.options.font.color === '#f1eff8'")


def test_search_settings_edges_and_export(dashboard, corpus, open_tab):
    tab = open_tab(dashboard, f"graph?corpus={corpus.id}", viewport={"width": 1440, "height": 1100})
    enter(tab, "Search", "afriad")
    expect(tab.page.get_by_role("alert")).to_contain_text("Similar words in the graph: afraid")

    enter(tab, "Search", "pair7")
    for name, key in (("Word link strength", "Home"), ("Neighbours", "Home")):
        tab.page.get_by_role("slider", name=name).press(key)
        places = settled(tab)
    assert len(places) == 3
    [edge] = [edge for edge in drawn(tab, "edges") if edge["dashes"]]
    words = {node["label"] for node in drawn(tab, "nodes") if node["id"] in (edge["from"], edge["to"])}
    tab.page.mouse.click(*point_at(tab, edge["from"], edge["to"]))
    expect(tab.page.get_by_role("heading", name="The posts behind this edge")).to_be_visible()
    tab.wait()
    assert set(tab.page.locator(".msd-text mark").all_inner_texts()) == words

    tab.page.get_by_text("Cluster", exact=True).click()
    assert settled(tab) == places
    expect(tab.page.get_by_label("Legend")).to_contain_text("Cluster 1")

    choose(tab, "Expand a node", (words - {"pair7"}).pop())
    places = settled(tab)
    press(tab, "Export GraphML")
    with tab.page.expect_download() as download:
        press(tab, "Save the file")
    exported = nx.read_graphml(download.value.path())
    assert set(exported) == set(places)
    assert {text.endswith(HOSTILE) for text in nx.get_node_attributes(exported, "text").values()} == {True}
    assert "pair7" not in tab.page.url + dashboard.log

    assert any(NAME in node["tip"] for node in drawn(tab, "nodes"))
    tab.page.keyboard.press("Escape")
    tab.page.get_by_text("Blur posts").click()
    settled(tab)
    assert not any(NAME in node["tip"] for node in drawn(tab, "nodes"))
