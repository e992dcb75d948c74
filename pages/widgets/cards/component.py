"""Mounts the cards, or the buttons of one."""

from concurrent.futures import Future
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from msd_core.corpus.sentences import Span
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.browsing.reading import Reading, refreshed, shared_objections, with_feedback
from msd_core.workspace.browsing.supporting import start_search, to_support
from msd_core.workspace.browsing.trusting import is_calibrated
from msd_core.workspace.explaining.resembling import similar_posts
from pages.widgets.blurring import is_blurred
from pages.widgets.cards import markup
from pages.widgets.cards.requests import Session, last_session, open_session, receive
from pages.widgets.carrying import chosen_post, just_left
from pages.widgets.links import explain_query
from pages.widgets.post_markup import Post, has, marked

_KEY = "cards"
_turns = count(1)

CARD_STYLES = Path(__file__).with_name("cards.css")

_mount = st.components.v2.component(
    "cards",
    html='<div class="msd-cards"></div>',
    js=Path(__file__).with_name("cards.js").read_text(encoding="utf-8"),
    isolate_styles=False,
)


def show_cards(
    workspace: Workspace, reading: Reading, posts: pd.DataFrame, highlight: str, details: bool, turned: bool
) -> None:
    """One page of `readable_posts`. If it was just `turned`, the reader is taken to its first card."""
    session = open_session(reading, to_support(reading.run, posts))
    # Someone who comes back from a post's explanation is taken to its card.
    opened = chosen_post(reading.corpus.id) if just_left("explain") else None
    if turned or opened in posts.index:
        session.turn, session.turned_to = next(_turns), None if turned else opened
    _draw(workspace, reading, posts, highlight, details, session)


@st.fragment
def show_feedback(workspace: Workspace, reading: Reading, post: pd.DataFrame) -> None:
    """A card's buttons alone, for one row of `readable_posts`."""
    if refreshed(workspace, reading) != reading:
        st.rerun()
    record = with_feedback(workspace, reading, post).to_dict("records")[0]
    card = _card(int(post.index[0]), record, markup.feedback_bar(record), {})
    _exchange(workspace, open_session(reading, {}), [card], waiting=False)


@st.fragment
def finish_saving(workspace: Workspace) -> None:
    """In place of the cards while another tab is open, to take what the reader did just before leaving."""
    if session := last_session():
        session.stop_searching()
        _exchange(workspace, session, [], waiting=False)


@st.fragment
def _draw(
    workspace: Workspace,
    reading: Reading,
    posts: pd.DataFrame,
    highlight: str,
    details: bool,
    session: Session,
) -> None:
    if session.explain:
        ids, session.explain = session.explain, None
        session.stop_searching()
        st.switch_page("pages/explain.py", query_params=ids)
    if refreshed(workspace, reading) != reading:
        st.rerun()
    corpus, run = reading.corpus, reading.run
    wanted = session.wanted
    if run and session.drawn and session.search is None:
        session.search = start_search(run, corpus, wanted)
    search = session.search or {}
    # Before the cards are described, so that a sentence found meanwhile still gets its poll.
    waiting = any(row not in search or not search[row].done() for row in wanted)
    feedback, calibrated = (
        may(workspace, Action.GIVE_FEEDBACK, corpus),
        bool(run and is_calibrated(workspace, run)),
    )
    objections = shared_objections(workspace, corpus)
    objections = objections[objections["name"] != workspace.person.name]

    def describe(row: int, post: Post) -> dict[str, Any]:
        sentence, legend = _support(post, search.get(row)) if row in wanted else (None, "")
        url = "explain?" + urlencode(explain_query(corpus, run, row))
        parts = {
            "text": marked(post["text"], highlight, sentence),
            "legend": legend,
            "objections": markup.objection_list(objections[objections.index == row]),
        }
        if run and row in session.similar:
            parts["similar"] = markup.similar_list(similar_posts(workspace, run, post["text"]))
        controls = markup.controls(post, feedback, url if run else None, similar=run is not None)
        return _card(row, post, markup.card(post, "", controls, calibrated, details), parts)

    records = with_feedback(workspace, reading, posts).to_dict("records")
    cards = [describe(row, post) for row, post in zip(posts.index.tolist(), records, strict=True)]
    _exchange(workspace, session, cards, waiting)


def _card(row: int, post: Post, html: str, parts: dict[str, str]) -> dict[str, Any]:
    return {
        "row": row,
        "html": html,
        "parts": parts,
        "flagged": bool(post["flagged"]) if has(post, "flagged") else None,
        "agrees": bool(post["agrees"]) if has(post, "agrees") else None,
        "follow": bool(post["follow_up"]),
        "note": post["my_note"],
    }


def _exchange(workspace: Workspace, session: Session, cards: list[dict[str, Any]], waiting: bool) -> None:
    data = {
        "reading": session.name,
        "cards": cards,
        "waiting": waiting,
        "heard": session.heard,
        "blurred": is_blurred(),
        "acknowledged": session.acknowledged,
        "refused": session.refused,
        "turn": session.turn,
        "turnedTo": session.turned_to,
    }

    def hear() -> None:
        # A poll can arrive as the page changes, when the cards' state has gone. Its requests are sent again.
        if state := st.session_state.get(_KEY):
            receive(workspace, session, state["outbox"])

    _mount(key=_KEY, data=data, on_outbox_change=hear)


def _support(post: Post, search: Future[Span | None] | None) -> tuple[Span | None, str]:
    if search is None or not search.done():
        return None, "Looking for the sentence that most supports this…"
    if search.cancelled() or search.exception():
        return None, "No sentence is underlined, because the run's model could not be used."
    return search.result(), markup.sentence_legend(post) if search.result() else ""
