"""Set up rounds, follow them, settle disagreements, and make the next version of a corpus."""

import streamlit as st

from msd_core.coding.codebook import Task
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding.exports import Part, Scope
from msd_core.workspace.coding.queues import Queue
from msd_core.workspace.coding.review import is_sealed
from msd_core.workspace.coding.rounds import (
    Round,
    close_round,
    delete_round,
    list_rounds,
    own_rounds,
    round_progress,
)
from pages.widgets.choosers import choose_corpus
from pages.widgets.coding.agreement import show_agreement
from pages.widgets.coding.attempts import attempt
from pages.widgets.coding.choosing import choose_round
from pages.widgets.coding.downloads import offer_codes
from pages.widgets.coding.starting import show_round_form
from pages.widgets.coding.versions import show_versions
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


def show_progress(workspace: Workspace, round_: Round) -> None:
    progress = round_progress(workspace, round_)
    done = (progress["coded"] + progress["skipped"]) / progress["assigned"]
    st.dataframe(
        progress.rename(columns=str.capitalize).assign(Done=done),
        hide_index=True,
        column_config={"Done": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)},
    )
    scope, stem = Scope(round_.corpus, [round_]), f"round-{round_.id}"
    if round_.blind and not round_.closed:
        st.caption(
            "Until the round closes, downloads leave out what would show a coder another's codes too soon."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_codes("Download the codes", workspace, scope, Part.CODES, stem)
        offer_codes("Download every action", workspace, scope, Part.HISTORY, stem)
        if may(workspace, Action.MANAGE) and not round_.closed:
            offer_ending(workspace, round_, begun=bool(done.any()), finished=bool((done == 1).all()))
        if round_ in own_rounds(workspace):
            link = {"round": str(round_.id)}
            st.page_link(
                "pages/code.py", label="Code your posts", icon=":material/keyboard:", query_params=link
            )


def offer_ending(workspace: Workspace, round_: Round, begun: bool, finished: bool) -> None:
    with st.popover("Close the round", icon=":material/lock:"):
        st.markdown(
            "Closing is for good. Codes can no longer change, and coders may see each other's. "
            "Disagreements can still be settled."
        )
        if not finished:
            st.markdown(
                "**Some posts are not coded yet.** Those that nobody has coded go back to their queue."
            )
        if st.button("Close it", type="primary"):
            with attempt():
                close_round(workspace, round_)
        if not begun and st.button("Delete it instead"):
            with attempt():
                delete_round(workspace, round_)


def show_round(workspace: Workspace, round_: Round, view: str) -> None:
    st.caption(describe(round_))
    if view == "progress":
        show_progress(workspace, round_)
    elif view == "adjudicate":
        everything = st.toggle("Also show the posts that are not disputed")
        show_workbench(round_, ruling=True, everything=everything)
    elif is_sealed(workspace, round_):
        st.info(
            "This round is blind. Its agreement is shown once an admin closes it.", icon=":material/lock:"
        )
    else:
        show_agreement(workspace, round_)
        scope = Scope(round_.corpus, [round_])
        offer_codes("Download the agreement", workspace, scope, Part.AGREEMENT, f"round-{round_.id}")


workspace = current_workspace()
manages = may(workspace, Action.MANAGE)

st.title("Rounds")
left, right = st.columns(2)
with left:
    corpus = choose_corpus(workspace)
rounds = list_rounds(workspace, corpus)[::-1]

if not rounds and not manages:
    st.info("This corpus has no rounds yet. An admin starts them.")
elif not rounds:
    st.markdown("Begin with a calibration round that everyone codes. Once the team agrees, divide the rest.")
    show_round_form(workspace, corpus)
else:
    view = choose_view(list(VIEWS) if manages else ["progress", "agreement"])
    if view == "new":
        show_round_form(workspace, corpus)
    elif view == "version":
        show_versions(workspace, corpus)
    else:
        with right:
            round_ = choose_round(rounds)
        show_round(workspace, round_, view)
show_corpus_note(corpus)
