"""Ask before any post leaves this machine."""

from collections.abc import Callable

import streamlit as st

from msd_core.errors import UserError
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import set_restricted
from msd_core.workspace.prompting.orders import PromptOrder
from msd_core.workspace.prompting.sending import Sending, describe_sending
from pages.widgets.notices import show_problem, show_warning
from pages.widgets.prompting.fields import in_fields


def with_consent(workspace: Workspace, order: PromptOrder, act: Callable[[bool], None]) -> None:
    """Call `act` at once if nothing would leave, and otherwise only after a yes. It is told which."""
    try:
        if sending := describe_sending(workspace, order):
            _ask(sending, act)
        else:
            act(False)
    except UserError as error:
        show_problem(in_fields(error))


@st.dialog("Send posts to another host?", width="medium")
def _ask(sending: Sending, act: Callable[[bool], None]) -> None:
    show_warning(sending.summary)
    st.caption("One of the posts. Usernames and links are redacted, but names, places and stories are not.")
    st.code(sending.sample, None, wrap_lines=True, height=160)
    st.caption("What is sent cannot be called back. The host may keep it, and may charge for it.")
    with st.container(horizontal=True):
        agreed = st.button("Yes, send them", type="primary")
        if st.button("Keep them here"):
            st.rerun()
    if agreed:
        try:
            act(True)
        except UserError as error:
            show_problem(in_fields(error))


def show_restriction(workspace: Workspace, corpus: Corpus, host: str) -> None:
    show_warning(f"The corpus “{corpus.name}” is restricted, so none of its posts may go to {host}.")
    with st.popover("Lift the restriction", icon=":material/lock_open:", key=f"lift_{corpus.id}"):
        st.caption(
            "Posts could out someone. Without the restriction, admins can send this corpus to other hosts, "
            "and everyone who can read it can export its text. The change is logged, and the Team page "
            "restricts it again.",
            width=420,
        )
        sure = st.checkbox("This corpus's data agreement allows that", key=f"lift_sure_{corpus.id}")
        if st.button("Lift it", type="primary", disabled=not sure):
            set_restricted(workspace, corpus, False)
            st.rerun()
