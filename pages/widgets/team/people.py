"""Give people links, and change what they may open."""

from urllib.parse import urlsplit

import streamlit as st

from msd_core.server.addresses import access_link, last_url
from msd_core.server.hosts import LOOPBACK_NAMES
from msd_core.store.records import Corpus
from msd_core.store.workspace import Role, Workspace
from msd_core.workspace.access.people import ROLES, add_person, change_person, list_members, revoke_person
from msd_core.workspace.contents.team import grantable, granted_to, team_table
from pages.widgets.attempts import attempt
from pages.widgets.links import link_to

_MEANINGS = [
    "Reads posts and predictions, and gives feedback",
    "Also codes errors and labels posts",
    "Everything, on every corpus",
]
# Kept until they are put away, since a link cannot be shown twice.
_NEW_LINKS = "new_links"


def show_people(workspace: Workspace) -> None:
    with st.container():
        _show_new_links(workspace)
        if table := team_table(workspace):
            st.dataframe(table, column_config={name: name.capitalize() for name in table[0]})
        else:
            st.info("Only you have access. Give each colleague a link of their own.", icon=":material/key:")
    adding, changing = st.columns(2)
    with adding:
        _offer_adding(workspace)
    with changing:
        _offer_changing(workspace)


def _show_new_links(workspace: Workspace) -> None:
    if not (links := st.session_state.get(_NEW_LINKS)):
        return
    url = last_url(workspace)
    with st.container(border=True, gap="xsmall"):
        st.markdown(":material/key: **Send each link privately. It cannot be shown again.**")
        for name, token in links.items():
            left, right = st.columns([1, 5], vertical_alignment="center")
            left.text(name)
            right.code(access_link(url, token), language=None, wrap_lines=True)
        local = " This address works on this machine only: docs/privacy.md says how to serve a team."
        st.caption(
            "A browser holds one link at a time. To try theirs yourself, use a private window."
            + (local if urlsplit(url).hostname in LOOPBACK_NAMES else "")
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Put them away", on_click=links.clear)
            wanted = {name: st.query_params[name] for name in ("corpus", "run") if name in st.query_params}
            link_to("rounds", "Start a round with them", wanted | {"view": "new"})
    if st.session_state.pop("link_made", False):
        # The form that made it is further down than a laptop's screen reaches.
        script = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
        st.html(f'<script data-links="{len(links)}">{script}</script>', unsafe_allow_javascript=True)


def _offer_adding(workspace: Workspace) -> None:
    # Someone who came from a round means to give access to its corpus.
    linked = [corpus for corpus in grantable(workspace) if str(corpus.id) == st.query_params.get("corpus")]
    added = st.session_state.setdefault("people_added", 0)
    with st.form("add_person"):
        st.subheader("Add someone", anchor=False)
        name = st.text_input("Name", help="Their codes and feedback are saved under it.", key=f"name_{added}")
        role, chosen = _choose_access(workspace, "new", Role.CODER, linked)
        if st.form_submit_button("Make their link", type="primary"):
            with attempt():
                token = add_person(workspace, name, role, chosen)
                st.session_state.setdefault(_NEW_LINKS, {})[name] = token
                st.session_state.update(people_added=added + 1, link_made=True)


def _offer_changing(workspace: Workspace) -> None:
    members = {member.person.id: member for member in list_members(workspace) if member.active}
    if not members:
        return
    with st.container(border=True):
        st.subheader("Change someone's access", anchor=False)
        member = members[st.selectbox("Person", members, format_func=lambda id_: members[id_].person.name)]
        person, held = member.person, granted_to(workspace, member)
        role, chosen = _choose_access(workspace, f"person_{person.id}", person.role, held)
        with st.container(horizontal=True):
            if st.button("Save", on_click=change_person, args=(workspace, person.name, role, chosen)):
                st.toast("Their access is saved.", icon=":material/check_circle:")
            with st.popover("Revoke their link", icon=":material/block:", key=f"revoke_{person.id}"):
                st.markdown(
                    "Their open tabs stop working at once. Their codes and feedback stay. To replace a lost "
                    "link, revoke it and add the same name again.",
                    width=360,
                )
                if st.button("Revoke", type="primary"):
                    revoke_person(workspace, person.name)
                    st.rerun()


def _choose_access(
    workspace: Workspace, key: str, role: Role, held: list[Corpus]
) -> tuple[Role, list[Corpus]]:
    corpora = {corpus.id: corpus for corpus in grantable(workspace)}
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
