"""Give people links, roles and corpora, restrict corpora, and read the log."""

import streamlit as st

from msd_core.errors import UserError
from msd_core.server.addresses import access_link, last_url
from msd_core.store.records import Corpus
from msd_core.store.workspace import Role
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.access.people import ROLES, add_person, change_person, list_members, revoke_person
from msd_core.workspace.contents.corpora import set_restricted
from msd_core.workspace.contents.team import grantable, granted_to, team_table
from pages.widgets.downloads import offer_download
from pages.widgets.notices import show_problem
from pages.widgets.visitor import current_workspace

workspace = current_workspace()
corpora = {corpus.id: corpus for corpus in grantable(workspace)}

_MEANINGS = [
    "Reads posts and predictions, and gives feedback",
    "Also codes errors and labels posts",
    "Everything, on every corpus",
]


def choose_access(key: str, role: Role, held: list[Corpus]) -> tuple[Role, list[Corpus]]:
    role = st.radio(
        "Role", ROLES, ROLES.index(role), format_func=str.capitalize, captions=_MEANINGS, key=f"{key}_role"
    )
    chosen = st.multiselect(
        "Corpora that they may open",
        list(corpora),
        [corpus.id for corpus in held],
        format_func=lambda corpus_id: corpora[corpus_id].name,
        placeholder="Only the demo",
        key=f"{key}_corpora",
    )
    return role, [corpora[corpus_id] for corpus_id in chosen]


def show_adding() -> None:
    with st.form("add_person"):
        st.subheader("Add someone", anchor=False)
        name = st.text_input("Name", help="Their codes and feedback are saved under it.")
        role, chosen = choose_access("new", Role.CODER, [])
        asked = st.form_submit_button("Make their link", type="primary")
    if asked:
        try:
            # Kept until it is put away, since a job that ends redraws the page.
            st.session_state["new_member"] = name, add_person(workspace, name, role, chosen)
        except UserError as error:
            show_problem(str(error))
    if added := st.session_state.get("new_member"):
        st.success("Send them this link privately. It cannot be shown again.", icon=":material/key:")
        st.text(f"For {added[0]}:")
        st.code(access_link(last_url(workspace), added[1]), language=None, wrap_lines=True)
        st.caption("A browser holds one link at a time. To try theirs yourself, use a private window.")
        st.button("Put it away", on_click=st.session_state.update, kwargs={"new_member": None})


def show_changing() -> None:
    members = {member.person.id: member for member in list_members(workspace) if member.active}
    if not members:
        return
    with st.container(border=True):
        st.subheader("Change someone's access", anchor=False)
        member = members[st.selectbox("Person", members, format_func=lambda id_: members[id_].person.name)]
        person = member.person
        role, chosen = choose_access(f"person_{person.id}", person.role, granted_to(workspace, member))
        with st.container(horizontal=True):
            st.button("Save", on_click=change_person, args=(workspace, person.name, role, chosen))
            with st.popover("Revoke their link", icon=":material/block:", key=f"revoke_{person.id}"):
                st.write("Their open tabs stop working at once. Their codes and feedback stay.")
                if st.button("Revoke", type="primary"):
                    revoke_person(workspace, person.name)
                    st.rerun()


def show_people() -> None:
    listed, (adding, changing) = st.container(), st.columns(2)
    with adding:
        show_adding()
    with changing:
        show_changing()
    if table := team_table(workspace):
        listed.dataframe(table, column_config={name: name.capitalize() for name in table[0]})
    else:
        listed.info("Only you have access. Give each colleague a link of their own.", icon=":material/key:")


def show_restrictions() -> None:
    st.write(
        "No post of a **restricted** corpus is sent to another host, and only an admin can export its text. "
        "Lift a restriction only if your ethics approval and data agreement allow both."
    )
    if not corpora:
        st.info("There is no corpus yet but the fictional demo.", icon=":material/info:")
    for corpus in corpora.values():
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
        "Imports, exports, deletions, changes of access and all that was sent to an LLM. Times are UTC."
    )
    st.dataframe(
        entries, hide_index=True, column_config={name: name.capitalize() for name in entries.columns}
    )
    offer_download("Download the log", lambda: entries, "log", holds_text=False)


st.title("Team")
people, restrictions, log = st.tabs(["People", "Restricted corpora", "Log"])
with people:
    show_people()
with restrictions:
    show_restrictions()
with log:
    show_log()
