"""Choose the post, a second run and the open tab. The URL holds `post`, `beside` and `view`, never text."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from msd_core.figures.network import excerpt
from msd_core.schema import FACTORS, LABEL
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.explaining.subjects import (
    Findings,
    Subject,
    posts_to_explain,
    stored_subject,
    typed_subject,
)
from pages.widgets.blurring import is_blurred
from pages.widgets.carrying import forget, linked_id

_STORED, _TYPED = "A stored post", "Your own text"
_LISTED_POSTS = 200
_NAMES = {LABEL: "Minority stress", **FACTORS}


def target_name(target: str) -> str:
    return _NAMES[target].lower()


def choose_second_run(runs: Sequence[Run]) -> Run | None:
    by_id = {str(run.id): run for run in runs}
    chosen = _linked_choice(
        "beside", {run_id: run.name for run_id, run in by_id.items()}, "Compare with", "No other run"
    )
    return by_id[chosen] if chosen else None


def choose_target(run: Run, disabled: bool) -> str:
    if len(run.targets) == 1:
        return LABEL
    return st.selectbox(
        "What to explain",
        run.targets,
        format_func=_NAMES.__getitem__,
        key="explain_target",
        disabled=disabled,
        width=190,
    )


def choose_one(runs: Sequence[Run], suits: Callable[[Run], bool]) -> Run:
    """For a tab that shows one run at a time. Where none suits, the first."""
    by_id = {run.id: run for run in runs if suits(run)}
    if len(by_id) < 2:
        return next(iter(by_id.values()), runs[0])
    return by_id[st.selectbox("Shown for", list(by_id), format_func=lambda at: by_id[at].name, width=320)]


def choose_subject(workspace: Workspace, corpus: Corpus, place: DeltaGenerator) -> Subject | None:
    """The choosers go in `place`, and the box for typed text below it."""
    if "post" in st.query_params:
        st.session_state["explain_typing"] = False
    st.session_state["explain_source"] = _TYPED if st.session_state.get("explain_typing") else _STORED
    place.segmented_control("Post", [_STORED, _TYPED], key="explain_source", required=True, on_change=_switch)
    if st.session_state.get("explain_typing"):
        return _typed(workspace)

    words = place.text_input(
        "Search", placeholder="Words, or a post's id", icon=":material/search:", width=210
    )
    posts, matching = posts_to_explain(workspace, corpus, words, _LISTED_POSTS)
    row = linked_id("post")
    titles = {str(row): _title(post_id, text) for row, post_id, text in posts.itertuples()}
    try:
        subject = None if row is None else stored_subject(workspace, corpus, row)
        if subject:
            titles = {str(row): _title(subject.frame["post_id"].iloc[0], subject.text)} | titles
    finally:
        # Also where the linked post is refused, so that another can be chosen.
        count = (
            f"the first {len(posts):,} of {matching:,}" if matching > len(posts) else f"{matching:,} found"
        )
        with place:
            _linked_choice("post", titles, f"Stored post ({count})", "Choose a post")
    return subject


def explain_typed(text: str) -> None:
    """A callback that makes `text` the post on the page."""
    st.session_state.update(explain_typing=True, explain_text=text)
    forget("post")


def own_findings(key: str, text: str) -> Findings:
    """What has been worked out for this visitor's typed text. It goes with the text, or with the tab."""
    if st.session_state.get(key, (None,))[0] != text:
        st.session_state[key] = text, {}
    return st.session_state[key][1]


def open_view(titles: Mapping[str, str]) -> tuple[str, DeltaGenerator]:
    """Draw the tabs, and give the open one's key in `titles` and its container."""
    views = list(titles)
    view = linked if (linked := st.query_params.get("view", "")) in titles else views[0]
    st.session_state["explain_view"] = titles[view]
    by_title = {title: view for view, title in titles.items()}
    tabs = st.tabs(
        list(by_title),
        key="explain_view",
        on_change=lambda: st.query_params.update(view=by_title[st.session_state["explain_view"]]),
    )
    return view, tabs[views.index(view)]


def words_allowed(key: str) -> bool:
    """For what spells out the post and cannot be blurred."""
    return not is_blurred() or st.toggle("Show the post's words here", key=f"unblur_{key}")


def _switch() -> None:
    typing = st.session_state["explain_typing"] = st.session_state["explain_source"] == _TYPED
    if typing:
        forget("post")


def _typed(workspace: Workspace) -> Subject | None:
    text = st.session_state.get("explain_text", "")
    key = f"explain_box_{hash(text)}"
    with st.form("explain_form", border=False):
        st.text_area(
            "Text",
            text,
            height=110,
            placeholder="Paste or type a post",
            key=key,
            label_visibility="collapsed",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button(
                "Explain this text", type="primary", on_click=lambda: explain_typed(st.session_state[key])
            )
            st.caption("It is scored on the machine that runs this dashboard, and is not saved.")
    return typed_subject(workspace, text, own_findings("explain_findings", text)) if text else None


def _title(post_id: str, text: str) -> str:
    return post_id if is_blurred() else f"{excerpt(text, 90)} ({post_id})"


def _linked_choice(name: str, titles: Mapping[str, str], label: str, placeholder: str) -> str | None:
    """A select box that may be empty, kept in step with the URL's parameter `name`."""
    # A box keeps showing its choice's old title, so blurring needs a new box.
    key = f"explain_{name}_{is_blurred()}"
    chosen = st.session_state[key] = linked if (linked := st.query_params.get(name)) in titles else None

    def take() -> None:
        if st.session_state[key] is None:
            forget(name)
        else:
            st.query_params[name] = st.session_state[key]

    st.selectbox(
        label, list(titles), None, titles.__getitem__, key=key, on_change=take, placeholder=placeholder
    )
    return chosen
