"""The workbench: code a run's errors, or label posts, by keyboard."""

import streamlit as st

from msd_core.coding.codebook import Task
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding.rounds import has_work, own_rounds
from pages.widgets.coding.choosing import choose_round, select_round
from pages.widgets.coding.quick_start import show_quick_start
from pages.widgets.heading import page_head
from pages.widgets.links import link_to
from pages.widgets.notices import show_corpus_note
from pages.widgets.visitor import current_workspace
from pages.widgets.workbench.component import show_workbench

workspace = current_workspace()
rounds, manages = own_rounds(workspace), may(workspace, Action.MANAGE)

if "round" not in st.query_params:
    # On arrival: resume what is unfinished, or what a link's run has open, and otherwise offer a new start.
    if linked := st.query_params.get("run"):
        begun = [one for one in rounds if one.task == Task.ERRORS and str(one.run_id) == linked]
    else:
        named = [one for one in rounds if st.query_params.get("corpus") in (None, str(one.corpus.id))]
        begun = [one for one in named if has_work(workspace, one)]
    if begun and st.session_state.get("chosen_round") not in {str(one.id) for one in begun}:
        select_round(begun[0])
    st.session_state["starting_alone"] = not begun

head = page_head("Code")
if rounds:
    with head:
        round_ = choose_round(rounds)
    starting = manages and head.toggle("Start on other posts", key="starting_alone")
    if starting:
        show_quick_start(workspace)
    else:
        show_workbench(round_)
        show_corpus_note(round_.corpus)
elif manages:
    st.markdown(
        "Read a run's mistakes one at a time, and say why each went wrong. Or label posts for stress."
    )
    show_quick_start(workspace)
else:
    st.info("No posts are waiting for you. They appear here when an admin puts you in a round.")
    link_to("codebook", "Read the codebooks meanwhile")
