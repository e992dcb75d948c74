"""Give people links, roles and corpora, restrict corpora, and read the log."""

import streamlit as st

from msd_core.workspace.access.activity import read_log
from msd_core.workspace.contents.corpora import set_restricted
from msd_core.workspace.contents.team import grantable
from pages.widgets.downloads import offer_download
from pages.widgets.team.people import show_people
from pages.widgets.visitor import current_workspace

workspace = current_workspace()


def show_restrictions() -> None:
    st.write(
        "No post of a **restricted** corpus is sent to another host, and only an admin can export its text. "
        "Lift a restriction only if your ethics approval and data agreement allow both."
    )
    if not (corpora := grantable(workspace)):
        st.info("There is no corpus yet but the fictional demo.", icon=":material/info:")
    for corpus in corpora:
        with st.container(horizontal=True, border=True, vertical_alignment="center"):
            st.text(corpus.name, width="stretch")
            st.badge("Restricted" if corpus.restricted else "Not restricted", color="gray")
            st.button(
                "Lift the restriction" if corpus.restricted else "Restrict",
                key=f"restrict_{corpus.id}",
                on_click=set_restricted,
                args=(workspace, corpus, not corpus.restricted),
            )


def show_log() -> None:
    entries = read_log(workspace)
    st.caption(
        "Imports, exports, deletions, changes of access and all that was sent to an LLM or a cluster. "
        "Times are UTC."
    )
    st.dataframe(
        entries, hide_index=True, column_config={name: name.capitalize() for name in entries.columns}
    )
    offer_download("Download the log", lambda: entries, "log", holds_text=False)


st.title("Team")
people, restrictions, log = st.tabs(
    ["People", "Restricted corpora", "Log"], key="team_tab", on_change="rerun"
)
if people.open:
    with people:
        show_people(workspace)
if restrictions.open:
    with restrictions:
        show_restrictions()
if log.open:
    with log:
        show_log()
