"""A row of percentages, each with the counts behind it."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from pages.widgets.wording import percent


def show_shares(shares: Mapping[str, tuple[int, int]]) -> None:
    """Each is the words that follow the percentage, and its (part, whole). A share of nothing is left out."""
    tiles = "".join(
        f"<div><strong>{escape(percent(part / whole))}</strong> "
        f"<span>{escape(words)} <small>{part:,} of {whole:,}</small></span></div>"
        for words, (part, whole) in shares.items()
        if whole
    )
    st.html(f'<div class="msd-shares">{tiles}</div>')
