"""Use the seconds in which someone reads Home to get the other pages ready, in the server and the browser."""

from pathlib import Path

import streamlit as st

from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.reading import runs_for
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.warming import start_warming, stop_warming
from pages.widgets.choosers import chosen_or_first
from pages.widgets.scripts import run_script

_STEPS = "warming_steps"
# Streamlit's own 5 MB of plotly, which it would load at the first chart. The name changes with each release.
_PLOTLY = [file.name for file in Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js")]
# Not for someone who has already moved on, whose page it would hold up.
_PRELOAD = """setTimeout(
    from => location.pathname === from.pathname && import(new URL("static/js/%s", from).href),
    1000,
    new URL(location.href),
)"""


def warm_pages(workspace: Workspace) -> None:
    corpus = chosen_or_first("corpus", list_corpora(workspace))
    runs = runs_for(workspace, corpus)
    st.session_state[_STEPS] = start_warming(
        workspace, corpus, chosen_or_first("run", runs) if runs else None
    )
    for name in _PLOTLY:
        run_script("plotly", _PRELOAD % name)


def give_way() -> None:
    """Before any page is drawn."""
    if steps := st.session_state.pop(_STEPS, None):
        with st.sidebar, st.spinner("Reading the posts"):
            stop_warming(steps)
