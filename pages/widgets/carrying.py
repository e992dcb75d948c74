"""Carry the chosen corpus, run and post from page to page, and keep their ids in the URL.

Streamlit empties the URL's query at each change of page, and the session at each reload, so each refills
the other. The choosers read the session, and a page reads its post from the URL.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pages.widgets.scripts import run_script

_CHOSEN = ("corpus", "run")
# Streamlit makes a step of history for each change of the query, and Back would have to undo them one by one.
_ONE_STEP_A_PAGE = """
history.pushState = (state, title, address) => {
    const [from, to] = [location.href, address].map(url => new URL(url, location.href));
    const [post, next] = [from, to].map(url => url.searchParams.get("post"));
    const moves = from.pathname !== to.pathname || (post && next && post !== next);
    History.prototype[moves ? "pushState" : "replaceState"].call(history, state, title, address);
};
"""


@contextmanager
def carrying(script: str) -> Iterator[None]:
    """Around the drawing of the page `script`."""
    run_script("history", _ONE_STEP_A_PAGE)
    last = st.session_state.get("open_page")
    st.session_state.update(open_page=script, just_arrived=last != script)
    if last != script:
        st.session_state["last_page"] = last
        _take_link()
    _restore_post()
    # Before the page as well, which may stop early.
    _note_post()
    yield
    _note_post()
    # Only now, since a page may take a `run` that it finds in the URL as a request.
    chosen = {kind: st.session_state.get(f"chosen_{kind}") for kind in _CHOSEN if kind not in st.query_params}
    if any(chosen.values()):
        st.query_params.update({kind: value for kind, value in chosen.items() if value})


def just_left(script: str) -> bool:
    """Whether the reader has this moment come from that page. Only the first to ask is told so."""
    return bool(st.session_state.pop("just_arrived", False)) and last_page() == script


def last_page() -> str | None:
    """The script of the page that the reader came from."""
    return st.session_state.get("last_page")


def linked_id(name: str) -> int | None:
    value = st.query_params.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 19 else None


def chosen_post(corpus_id: int) -> int | None:
    """The row that was last opened, if it is of this corpus."""
    return linked_id("post") if linked_id("corpus") == corpus_id else None


def forget(kind: str) -> None:
    """Taking it out of the URL is not enough: after Back, the browser may send an older URL."""
    st.session_state.pop(f"chosen_{kind}", None)
    st.query_params.pop(kind, None)


def _take_link() -> None:
    for kind in _CHOSEN:
        if (linked := linked_id(kind)) is not None:
            st.session_state[f"chosen_{kind}"] = str(linked)


def _restore_post() -> None:
    corpus, row = st.session_state.get("chosen_post") or (None, None)
    open_corpus = st.query_params.get("corpus") or st.session_state.get("chosen_corpus")
    if row is not None and "post" not in st.query_params and open_corpus in (None, str(corpus)):
        st.query_params.update(corpus=str(corpus), post=str(row))


def _note_post() -> None:
    corpus, row = linked_id("corpus"), linked_id("post")
    if corpus is not None and row is not None:
        st.session_state["chosen_post"] = corpus, row
