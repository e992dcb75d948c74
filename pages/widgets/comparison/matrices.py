"""Confusion matrices whose cells are buttons, so that a click or a key lists a cell's posts."""

import streamlit as st

from msd_core.figures.curves import run_colour
from msd_core.workspace.comparing import Comparison, Entry
from pages.widgets.comparison.tables import run_name
from pages.widgets.posts import show_posts

_ROWS = {"Stress": ("tp", "fn"), "No stress": ("fp", "tn")}
_NAMES = {"tp": "found", "fn": "missed", "fp": "false alarms", "tn": "left alone"}
_MEANINGS = {
    "tp": "Labelled stress, and flagged by",
    "fn": "Labelled stress, but not flagged by",
    "fp": "Labelled no stress, but flagged by",
    "tn": "Labelled no stress, and not flagged by",
}
_OPEN = "open_cell"
_ACROSS = 3


@st.fragment
def show_matrices(comparison: Comparison) -> None:
    for position, entry in enumerate(comparison.entries):
        if position % _ACROSS == 0:
            columns = st.columns(min(_ACROSS, max(2, len(comparison.entries))))
        with columns[position % _ACROSS].container(border=True, gap="xsmall", height="stretch"):
            _show_matrix(entry, run_colour(position))

    run_id, cell = st.session_state.get(_OPEN) or (None, "")
    for position, entry in enumerate(comparison.entries):
        if entry.run.id == run_id:
            with st.container(key="cell_posts"):
                name = run_name(entry.run.name, run_colour(position))
                st.html(f'<p role="status">{_MEANINGS[cell]} {name}. The most confident come first.</p>')
                show_posts(entry.posts_in(cell), key="cell_posts")


def _show_matrix(entry: Entry, colour: str) -> None:
    st.html(f"{run_name(entry.run.name, colour)} <small>n = {entry.metrics.n:,}</small>")
    widths = [3, 5, 5]
    for column, heading in zip(st.columns(widths, gap="xsmall"), ("", "Flagged", "Not flagged"), strict=True):
        column.caption(heading, text_alignment="center")
    for label, cells in _ROWS.items():
        side, *columns = st.columns(widths, gap="xsmall", vertical_alignment="center")
        side.caption(label)
        for column, cell in zip(columns, cells, strict=True):
            is_open = st.session_state.get(_OPEN) == (entry.run.id, cell)
            column.button(
                f"**{getattr(entry.metrics.confusion, cell):,}** {_NAMES[cell]}",
                key=f"matrix_{cell}_{entry.run.id}",
                type="primary" if is_open else "secondary",
                width="stretch",
                on_click=st.session_state.update,
                args=({_OPEN: None if is_open else (entry.run.id, cell)},),
            )
