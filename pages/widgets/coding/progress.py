"""How far a round's coders are, its downloads, and closing it."""

import streamlit as st

from msd_core.errors import UserError
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding.exports import Part, Scope
from msd_core.workspace.coding.rounds import Round, close_round, delete_round, round_progress
from pages.widgets.attempts import attempt
from pages.widgets.coding.downloads import offer_codes
from pages.widgets.coding.steps import show_steps

_REFRESH_SECONDS = 15


def show_progress(workspace: Workspace, round_: Round) -> None:
    st.fragment(_show_coders, run_every=None if round_.closed else _REFRESH_SECONDS)(workspace, round_)
    scope, stem = Scope(round_.corpus, [round_]), f"round-{round_.id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_codes("Download the codes", workspace, scope, Part.CODES, stem)
        offer_codes("Download every action", workspace, scope, Part.HISTORY, stem)
        if may(workspace, Action.MANAGE) and not round_.closed:
            _offer_ending(workspace, round_)
    if round_.blind and not round_.closed:
        st.caption(
            "Until the round closes, downloads leave out what would show a coder another's codes too soon."
        )


def _show_coders(workspace: Workspace, round_: Round) -> None:
    try:
        progress = round_progress(workspace, round_)
    except UserError:
        # Another admin has deleted the round.
        st.rerun()
    st.dataframe(
        progress.rename(columns=str.capitalize),
        hide_index=True,
        column_config={"Done": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)},
    )
    if not round_.closed and (progress["done"] < 1).any():
        st.caption("Each coder opens their own link, and finds these posts on the Code page.")
    show_steps(round_, "progress")


def _offer_ending(workspace: Workspace, round_: Round) -> None:
    done = round_progress(workspace, round_)["done"]
    with st.popover("Close the round", icon=":material/lock:"):
        st.markdown(
            "Closing is for good. Codes can no longer change, and coders may see each other's. "
            "Disagreements can still be settled."
        )
        if (done < 1).any():
            st.markdown(
                "**Some posts are not coded yet.** Those that nobody has coded go back to their queue."
            )
        if st.button("Close it", type="primary"):
            with attempt():
                close_round(workspace, round_)
        if not done.any() and st.button("Delete it instead"):
            with attempt():
                delete_round(workspace, round_)
