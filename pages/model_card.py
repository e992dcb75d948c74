"""Model card: what a run learnt from, how well it does and for whom, and its limits."""

import streamlit as st

from msd_core.figures.model_card import STYLES
from msd_core.workspace.audits.model_cards import model_card
from msd_core.workspace.contents.runs import list_runs
from pages.widgets.choosers import choose_run
from pages.widgets.downloads import offer_file
from pages.widgets.heading import page_head
from pages.widgets.links import link_to
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.visitor import current_workspace

for style in STYLES:
    st.html(style)
head = page_head("Model card")
workspace = current_workspace()
runs = list_runs(workspace)
if not runs:
    stop_without_runs(workspace, "There is no model card until a run has trained.", "badge")

with head:
    run = choose_run(runs)
with st.spinner("Measuring the run"):
    card = model_card(workspace, run)
with head:
    offer_file("Download the card", card.document, f"model-card-{run.id}.html", run.corpus, holds_text=False)
    link_to("audit", "Open its audit", {"run": str(run.id)})
st.html(card.body())
