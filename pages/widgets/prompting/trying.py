"""Preview a prompt, and try it on a few validation posts."""

from html import escape

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.figures.style import NEUTRAL, NO_STRESS, STRESS
from msd_core.models.progress import Update
from msd_core.schema import LABEL, OK
from msd_core.store.workspace import Workspace
from msd_core.workspace.prompting.asking import preview_prompt, try_prompt
from msd_core.workspace.prompting.orders import PromptOrder
from pages.widgets.post_markup import Post, label_tags, post_text, quoted
from pages.widgets.wording import flag_words, why_no_answer

TRIED_POSTS = 8


def show_preview(workspace: Workspace, order: PromptOrder) -> None:
    preview = st.expander("Preview: what the model reads", key="prompt_preview", on_change="rerun")
    if preview.open:
        with preview:
            for message in preview_prompt(workspace, order):
                st.caption(message["role"].capitalize())
                st.code(message["content"], None, wrap_lines=True)


def ask_for_try(order: PromptOrder, consent: bool) -> None:
    """The page does the work, since the dialog that took the consent is about to close."""
    st.session_state["prompt_to_try"] = order, consent
    st.rerun()


def show_try(workspace: Workspace, order: PromptOrder) -> None:
    """The try-out that was asked for, for as long as the prompt stays the same."""
    if asked := st.session_state.pop("prompt_to_try", None):
        bar = st.progress(0, "Loading the model")

        def listen(update: Update) -> None:
            bar.progress(min(update.fraction, 1.0), "Asking the model" if update.fraction else "Starting")

        try:
            st.session_state["prompt_tried"] = (
                _key(asked[0]),
                try_prompt(workspace, asked[0], listen, asked[1]),
            )
        finally:
            bar.empty()
    key, tried = st.session_state.get("prompt_tried", (None, None))
    if key == _key(order):
        right, silent = int((tried["flagged"] == tried[LABEL]).sum()), int((tried["status"] != OK).sum())
        st.markdown(
            f"It agrees with the label on **{right} of {counted(len(tried), 'validation post')}**"
            f"{f', and abstains on {silent}' if silent else ''}. That is too few to measure it by."
        )
        st.html("".join(map(_card, tried.to_dict("records"))))


def _key(order: PromptOrder) -> tuple[object, ...]:
    return order.corpus.version_id, order.prompt, order.threshold


def _card(post: Post) -> str:
    if post["status"] == OK:
        said, accent = flag_words(post["flagged"]), STRESS if post["flagged"] else NO_STRESS
    else:
        said, accent = why_no_answer(post["status"]), NEUTRAL
    words = quoted("The model wrote", post["answer"]) if post.get("answer") else ""
    return (
        f'<article class="msd-post" style="--accent: {accent}; margin-bottom: 0.6rem"><header>'
        f'<span class="msd-verdict">{escape(said)}</span>{label_tags(post)}</header>'
        f"{post_text(escape(post['text']))}{words}</article>"
    )
