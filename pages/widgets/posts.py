"""A paged list of posts."""

from html import escape
from itertools import count

import pandas as pd
import streamlit as st

from msd_core.figures.style import NEUTRAL, NO_STRESS, STRESS
from msd_core.schema import OK
from msd_core.store.records import Corpus, Run
from msd_core.workspace.browsing.trusting import is_calibrated
from pages.widgets.links import explain_link
from pages.widgets.paging import current_page, next_button, page_numbers, was_turned
from pages.widgets.post_markup import (
    Post,
    chance_bar,
    facts,
    has,
    label_tags,
    marked,
    model_words,
    post_text,
    tag,
    trained_tag,
    verdict,
)
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import why_no_answer

_turns = count()


def show_posts(
    frame: pd.DataFrame, key: str, highlight: str = "", corpus: Corpus | None = None, run: Run | None = None
) -> None:
    """`frame` has `post_id` and `text`. With `corpus`, its index holds rows, and each post links to Explain.

    It may also have `label`, `label_source`, the factors, `split`, `community`, `probability`, `flagged`,
    `status`, `reason`, `trained_on`, and a `note` to show with each post. `highlight` is a pattern from
    `search_pattern`.
    """
    if frame.empty:
        st.caption("No posts.")
        return
    shown, which = current_page(frame.set_axis(frame["post_id"].to_numpy()).assign(row=frame.index), key)
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.caption(which, width="content")
        page_numbers(frame, key)
    calibrated = run is None or is_calibrated(current_workspace(), run)
    for place, post in enumerate(shown.to_dict("records")):
        with st.container(key=f"msd_listed_{key}_{place}"):
            st.html(_card(post, highlight, calibrated))
            if corpus:
                explain_link(corpus, run, int(post["row"]))
    next_button(frame, key)
    if was_turned(key):
        _scroll_to_top()


def _verdict(post: Post, calibrated: bool) -> str:
    """Whether a post is flagged, and its probability, as far as `post` says."""
    parts = []
    if has(post, "flagged"):
        parts.append(verdict(post["flagged"]))
    elif has(post, "status") and post["status"] != OK:
        parts.append(f'<span class="msd-verdict">{escape(why_no_answer(post["status"]))}</span>')
    if has(post, "probability"):
        parts.append(chance_bar(post["probability"], calibrated, "minority stress"))
    return "".join(parts) + trained_tag(post)


def _card(post: Post, highlight: str, calibrated: bool) -> str:
    colour = (STRESS if post["flagged"] else NO_STRESS) if has(post, "flagged") else NEUTRAL
    return (
        f'<article class="msd-post" style="--accent:{colour}">'
        f"<header>{_verdict(post, calibrated)}{tag(post['note']) if has(post, 'note') else ''}</header>"
        f"{post_text(marked(post['text'], highlight))}{model_words(post)}"
        f"<footer>{label_tags(post)}{facts(post, 'community', 'post_id', 'split')}</footer></article>"
    )


def _scroll_to_top() -> None:
    """Bring the new page's first post into view. The number makes each script new, so that it runs."""
    st.html(
        f"""<script data-turn="{next(_turns)}">
        document.currentScript.closest('[data-testid="stVerticalBlock"]')
            .querySelector(".msd-post").scrollIntoView({{block: "start"}})
        </script>""",
        unsafe_allow_javascript=True,
    )
