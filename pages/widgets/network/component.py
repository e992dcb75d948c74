"""Mounts a network, and passes its clicks on."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from msd_core.figures.network import Drawing, library_script, network_data
from pages.widgets.blurring import is_blurred

_FOLDER = Path(__file__).parent

# A component of its own never changes, so the browser keeps it, and a click costs only the neighbourhood.
_library = st.components.v2.component(
    "network_library",
    js=f'{library_script()}\nexport default () => {{ dispatchEvent(new Event("msd-vis-loaded")) }}',
)
_mount = st.components.v2.component(
    "network",
    html=(_FOLDER / "network.html").read_text(encoding="utf-8"),
    css=(_FOLDER / "network.css").read_text(encoding="utf-8"),
    js="\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in ("layout.js", "network.js")),
    # vis-network follows a drag on the window, where a shadow root would hide its target.
    isolate_styles=False,
)


def show_network(
    drawing: Drawing,
    key: str,
    picture: str,
    height: int,
    selected: str | None = None,
    on_click: Callable[[str], None] | None = None,
) -> None:
    """While `picture` stays the same, nodes that are already drawn stay where they are.

    `on_click` is given the id of the node or edge that was clicked, and `selected` is one such id.
    """

    def clicked() -> None:
        if on_click and isinstance(target := st.session_state.get(key, {}).get("clicked"), str):
            on_click(target)

    settings = {"picture": picture, "height": height, "selected": selected, "clickable": bool(on_click)}
    with st.container(gap=None):
        _library(key=f"{key}_library", height=0)
        data = network_data(drawing, quote_posts=not is_blurred())
        _mount(key=key, data=data | settings, on_clicked_change=clicked)
