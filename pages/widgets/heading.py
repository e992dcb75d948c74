"""The top of a page: its title and its choosers in one row, to leave the screen to what is below."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def page_head(title: str) -> DeltaGenerator:
    """The row, with `title` at its start."""
    row = st.container(horizontal=True, vertical_alignment="bottom", key="page_head")
    row.title(title, width="content", anchor=False)
    return row
