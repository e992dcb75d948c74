"""Model card: what a run learnt from, how well it does and for whom, and its limits."""

import streamlit as st

from msd_core.figures.model_card import STYLES
from msd_core.workspace.audits.model_cards import model_card
from msd_core.workspace.contents.runs import list_runs
from pages.widgets.choosers import choose_run
from pages.widgets.downloads import offer_file
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.visitor import current_workspace

for style in STYLES:
    st.html(style)
st.title("Model card")
workspace = current_workspace()
runs = list_runs(workspace)
if not runs:
    stop_without_runs(workspace, "There is no model card until a run has trained.", "badge")

with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=360):
        run = choose_run(runs)
    actions = st.container(horizontal=True, vertical_alignment="center")
with st.spinner("Measuring the run"):
    card = model_card(workspace, run)
with actions:
    offer_file("Download the card", card.document, f"model-card-{run.id}.html", run.corpus, holds_text=False)
    query = {"run": str(run.id)}
    st.page_link("pages/audit.py", label="Open its audit", icon=":material/balance:", query_params=query)
st.html(card.body())
