"""Set up rounds, follow them, settle disagreements, and make the next version of a corpus."""

import streamlit as st

from msd_core.coding.codebook import Task
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding.queues import Queue
from msd_core.workspace.coding.review import is_sealed
from msd_core.workspace.coding.rounds import (
    Round,
    list_rounds,
)
from pages.widgets.choosers import choose_corpus
from pages.widgets.coding.agreement import show_agreement
from pages.widgets.coding.choosing import choose_round
from pages.widgets.coding.progress import show_progress
from pages.widgets.coding.round_form import show_round_form
from pages.widgets.coding.versions import show_versions
from pages.widgets.heading import page_head
from pages.widgets.notices import show_corpus_note
from pages.widgets.visitor import current_workspace
from pages.widgets.workbench.component import show_workbench

VIEWS = {
    "progress": "Progress",
    "agreement": "Agreement",
    "adjudicate": "Adjudicate",
    "new": "New round",
    "version": "New corpus version",
}


def choose_view(offered: list[str]) -> str:
    linked = st.query_params.get("view", "")
    view = st.session_state["rounds_view"] = linked if linked in offered else offered[0]
    st.segmented_control(
        "View",
        offered,
        format_func=VIEWS.__getitem__,
        key="rounds_view",
        required=True,
        label_visibility="collapsed",
        on_change=lambda: st.query_params.update(view=st.session_state["rounds_view"]),
    )
    return view


def describe(round_: Round) -> str:
    parts = [
        "Error coding" if round_.task == Task.ERRORS else "Labelling",
        Queue(round_.queue).caption,
        "Everyone codes every post"
        if round_.overlap is None
        else f"Divided, with {round_.overlap:.0%} overlap",
        "Blind" if round_.blind else "Not blind",
        f"Closed on {round_.closed:%Y-%m-%d}" if round_.closed else f"Open since {round_.created:%Y-%m-%d}",
    ]
    return " · ".join(parts)


def show_round(workspace: Workspace, round_: Round, view: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(describe(round_))
        everything = view == "adjudicate" and st.toggle("Also show undisputed posts")
    if view == "progress":
        show_progress(workspace, round_)
    elif view == "adjudicate":
        show_workbench(round_, ruling=True, everything=everything)
    elif is_sealed(workspace, round_):
        st.info(
            "This round is blind. Its agreement is shown once an admin closes it.", icon=":material/lock:"
        )
    else:
        show_agreement(workspace, round_)


workspace = current_workspace()
manages = may(workspace, Action.MANAGE)

with (head := page_head("Rounds")):
    corpus = choose_corpus(workspace)
rounds = list_rounds(workspace, corpus)[::-1]

if not rounds and not manages:
    st.info("This corpus has no rounds yet. An admin starts them.")
elif not rounds:
    st.caption("A round gives a batch of posts to coders. Begin with one in which everyone codes every post.")
    show_round_form(workspace, corpus)
else:
    view = choose_view(list(VIEWS) if manages else ["progress", "agreement"])
    if view == "new":
        show_round_form(workspace, corpus)
    elif view == "version":
        show_versions(workspace, corpus)
    else:
        with head:
            round_ = choose_round(rounds)
        show_round(workspace, round_, view)
show_corpus_note(corpus)
