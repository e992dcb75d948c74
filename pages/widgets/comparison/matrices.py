"""The posts behind a comparison: confusion matrices whose cells list theirs, and the disagreements."""

import streamlit as st

from msd_core.figures.curves import run_colour
from msd_core.schema import ABSTAINED
from msd_core.workspace.modelling.comparisons import Comparison, Entry
from pages.widgets.comparison.tables import run_name
from pages.widgets.posts import show_posts
from pages.widgets.visitor import current_workspace

_ROWS = {"Stress": ("tp", "fn"), "No stress": ("fp", "tn")}
_NAMES = {"tp": "found", "fn": "missed", "fp": "false alarms", "tn": "left alone"}
_MEANINGS = {
    "tp": "Labelled stress, and flagged by",
    "fn": "Labelled stress, but not flagged by",
    "fp": "Labelled no stress, but flagged by",
    "tn": "Labelled no stress, and not flagged by",
    ABSTAINED: "Given no yes or no by",
}
_OPEN = "open_cell"
_ACROSS = 3


@st.fragment
def show_matrices(comparison: Comparison) -> None:
    st.caption("Rows are the labels, and columns the run's answers. Choose a cell to read its posts.")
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
                ranked = entry.run.has_probabilities and cell != ABSTAINED
                order = " The most confident come first." if ranked else ""
                st.html(f'<p role="status">{_MEANINGS[cell]} {name}.{order}</p>')
                posts = entry.posts_in(current_workspace(), cell)
                show_posts(posts, key="cell_posts", corpus=comparison.corpus, run=entry.run)


@st.fragment
def show_disagreements(comparison: Comparison) -> None:
    if len(comparison.entries) == 1:
        st.caption("Choose a second run to see them.")
    elif (posts := comparison.disagreements(current_workspace())).empty:
        st.caption("There are none to show.")
    else:
        runs = [entry.run for entry in comparison.entries]
        explained = next((run for run in runs if run.can_score), runs[0])
        show_posts(posts, key="disagreements", corpus=comparison.corpus, run=explained)


def _show_matrix(entry: Entry, colour: str) -> None:
    metrics = entry.showing.metrics
    st.html(f"{run_name(entry.run.name, colour)}&ensp;<small>n = {metrics.n:,}</small>")
    widths = [3, 5, 5]
    for column, heading in zip(st.columns(widths, gap="xsmall"), ("", "Flagged", "Not flagged"), strict=True):
        column.caption(heading, text_alignment="center")
    for label, cells in _ROWS.items():
        side, *columns = st.columns(widths, gap="xsmall", vertical_alignment="center")
        side.caption(label)
        for column, cell in zip(columns, cells, strict=True):
            with column:
                _cell(entry, cell, f"**{getattr(metrics.confusion, cell):,}** {_NAMES[cell]}", "matrix")
    if len(entry.abstentions):
        _cell(entry, ABSTAINED, f"**{len(entry.abstentions):,}** abstained", "beside")


def _cell(entry: Entry, cell: str, label: str, place: str) -> None:
    is_open = st.session_state.get(_OPEN) == (entry.run.id, cell)
    st.button(
        label,
        key=f"{place}_{cell}_{entry.run.id}",
        type="primary" if is_open else "secondary",
        width="stretch",
        on_click=st.session_state.update,
        args=({_OPEN: None if is_open else (entry.run.id, cell)},),
    )
