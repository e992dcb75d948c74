"""Blur posts until they are clicked, for readers' wellbeing and for screen sharing."""

import streamlit as st

from pages.widgets.scripts import run_script

_KEY, _COOKIE = "blur_posts", "msd_blur"


def is_blurred() -> bool:
    """A cookie carries the choice into a new tab and over a reload, before any post is drawn."""
    return bool(st.session_state.get(_KEY, st.context.cookies.get(_COOKIE) == "1"))


def veiled(markup: str) -> str:
    """HTML that quotes a post, its text escaped already, behind the blur if the reader has asked for that."""
    if not is_blurred():
        return markup
    return (
        '<div class="msd-veil"><label><input type="checkbox"><span>Show text</span></label>'
        f"<div>{markup}</div></div>"
    )


def blur_switch() -> None:
    """Once a page, outside any fragment."""
    switch = f"{_KEY}_switch"
    st.session_state[switch] = is_blurred()
    st.toggle(
        "Blur posts",
        key=switch,
        on_change=lambda: st.session_state.update({_KEY: st.session_state[switch]}),
        help="Hides each post's text until you click it. This browser remembers your choice.",
    )
    if _KEY in st.session_state:
        cookie = f"{_COOKIE}={int(is_blurred())}; path=/; max-age=31536000; samesite=strict"
        run_script("blur", f'document.cookie = "{cookie}"')
