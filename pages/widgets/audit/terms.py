"""The list of identity terms, which an admin can edit and reset."""

import streamlit as st

from msd_core.explain.identity_terms import LONGEST, fingerprint, terms_table
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.audits.identity_terms import current_terms, edit_terms, reset_terms, shipped_terms
from pages.widgets.attempts import attempt

_TEXT, _SWITCH = st.column_config.TextColumn, st.column_config.CheckboxColumn
_COLUMNS = {
    "term": _TEXT("Term", max_chars=LONGEST, help="Whole words. Case and hyphens make no difference."),
    "identity": _TEXT("Identity", max_chars=LONGEST, help="Terms of one identity share a row of results."),
    "plurals": _TEXT("Plurals", help="With ; between them. The first is written. If empty: “TERM people”."),
    "control": _SWITCH("Control", default=False, help="Not an LGBTQ+ identity."),
    "swap_in": _SWITCH("Swap in", default=False, help="Each adds to the time that the swaps take."),
    "ambiguous": _SWITCH(
        "Has other meanings",
        default=False,
        help="It counts only beside another term, before a word for people, or as in “I'm ace”.",
    ),
}


def show_terms(workspace: Workspace) -> None:
    terms = current_terms(workspace)
    table, is_own = terms_table(terms), terms != shipped_terms()
    whose = "This workspace's own list" if is_own else "The shipped list"
    st.caption(f"{whose} is in use, with {len(terms)} terms. It serves every audit and model card here.")
    if not may(workspace, Action.MANAGE):
        st.dataframe(table, column_config=_COLUMNS, hide_index=True, height=500)
        return
    # Edits are kept by position, so each list needs an editor of its own.
    key = f"terms_{fingerprint(terms)}"
    with st.form(f"{key}_form", border=False):
        edited = st.data_editor(
            table, column_config=_COLUMNS, num_rows="dynamic", hide_index=True, height=500, key=key
        )
        st.caption("Add a term in the empty last row. Save before you leave this tab.")
        if st.form_submit_button("Save the list", type="primary"):
            with attempt(lambda problem: f"Nothing was saved. {problem}"):
                edit_terms(workspace, edited)
    if is_own:
        with st.popover("Reset", icon=":material/restart_alt:"):
            st.text("Go back to the shipped list? This workspace's edits will be lost.", width=320)
            st.button("Use the shipped list", type="primary", on_click=reset_terms, args=(workspace,))
