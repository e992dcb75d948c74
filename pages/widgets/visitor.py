"""Who is looking at the page."""

import streamlit as st

from msd_core.server.gate import PERSON_HEADER
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.access.people import signed_in_as


def current_workspace() -> Workspace:
    """The workspace as the person whose link opened this tab sees it."""
    person_id = int(st.context.headers[PERSON_HEADER])
    # A tab that reconnects after another link was opened in its browser is somebody else's now.
    if st.session_state.setdefault("person_id", person_id) != person_id:
        st.session_state.clear()
        st.rerun()
    return signed_in_as(open_workspace(), person_id)
