"""Withdraw a post or an author, or delete a corpus, after a confirmation that lists what goes."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.workspace.safekeeping.erasing import Plan, carry_out, plan_deletion, plan_withdrawal
from pages.widgets.notices import show_problem
from pages.widgets.visitor import current_workspace

_BY = {
    "A post": ("The post's id", "As in the file that was imported, or in the column post_id of a download."),
    "An author": ("The author's name", "As in the file, or their pseudonym. What you type here is not kept."),
}
_REVIEW = "See what would go"


def announce_erasure() -> None:
    if done := st.session_state.pop("erased", None):
        st.toast(done, icon=":material/delete:")


def show_erasing(workspace: Workspace, corpus: Corpus) -> None:
    st.header("Remove posts", anchor=False)
    left, right = st.columns(2, border=True)
    with left:
        _offer_withdrawal(workspace, corpus)
    with right:
        _offer_deletion(workspace, corpus)


def _offer_withdrawal(workspace: Workspace, corpus: Corpus) -> None:
    st.subheader("Withdraw a post or an author", anchor=False)
    st.caption("For when someone takes back their consent. The other posts, and their codes, stay.")
    by = st.radio("Withdraw", _BY, horizontal=True, label_visibility="collapsed")
    label, meaning = _BY[by]
    with st.form(f"withdraw_{corpus.folder.name}_{by}", border=False):
        typed = st.text_input(label, help=meaning, autocomplete="off")
        asked = st.form_submit_button(_REVIEW, key="review_withdrawal")
    if not asked:
        return
    if not typed.strip():
        show_problem(f"Type {label.lower()} first.")
        return
    posts, authors = ([typed], []) if by == "A post" else ([], [typed])
    try:
        with st.spinner("Looking for it everywhere"):
            plan = plan_withdrawal(workspace, corpus, posts, authors)
            with_runs = plan_withdrawal(workspace, corpus, posts, authors, True) if plan.learners else None
    except UserError as error:
        show_problem(str(error).replace("Withdraw by id, with --post", "Withdraw its posts by their ids"))
    else:
        _confirm_withdrawal(plan, with_runs)


def _offer_deletion(workspace: Workspace, corpus: Corpus) -> None:
    st.subheader("Delete this corpus", anchor=False)
    if corpus.fictional:
        st.caption("The demo corpus is always there. Its runs can be deleted on the Train page.")
        return
    st.caption("Its runs, studies, codes and feedback go with it. To keep a model, export it on Train first.")
    if st.button(_REVIEW, key="review_deletion"):
        with st.spinner("Looking for it everywhere"):
            plan = plan_deletion(workspace, corpus)
        _confirm_deletion(plan)


@st.dialog("Withdraw for good?", width="medium")
def _confirm_withdrawal(plan: Plan, with_runs: Plan | None) -> None:
    lists = st.container()
    if with_runs and st.checkbox(
        f"Also delete {counted(len(plan.learners), 'run')} that learnt from the text"
    ):
        plan = with_runs
    with lists:
        _show_plan(plan)
    posts = counted(plan.posts, "post")
    _offer_choice(plan, f"Withdraw {posts}", f"Withdrew {posts}.")


@st.dialog("Delete for good?", width="medium")
def _confirm_deletion(plan: Plan) -> None:
    _show_plan(plan)
    is_sure = st.checkbox("I understand that this cannot be undone")
    _offer_choice(plan, "Delete the corpus", "The corpus was deleted.", is_sure)


def _offer_choice(plan: Plan, label: str, done: str, ready: bool = True) -> None:
    with st.container(horizontal=True):
        confirmed = st.button(label, type="primary", icon=":material/delete_forever:", disabled=not ready)
        if st.button("Keep everything"):
            st.rerun()
    if not confirmed:
        return
    try:
        with st.spinner("Removing every trace"):
            carry_out(current_workspace(), plan)
    except UserError as error:
        show_problem(str(error))
    else:
        st.session_state["erased"] = done
        st.rerun()


def _show_plan(plan: Plan) -> None:
    _show_list("This removes", plan.goes)
    _show_list("It does not remove", plan.stays)


def _show_list(title: str, lines: Sequence[str]) -> None:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    st.html(f'<strong>{title}</strong><ul style="margin: 0.3rem 0 0; overflow-wrap: anywhere">{items}</ul>')
