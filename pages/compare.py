"""Compare: any runs side by side, on the posts that they share."""

from pathlib import Path

import streamlit as st

from msd_core.schema import TEST, VALIDATION
from msd_core.workspace.contents.runs import NO_POSTS, list_runs
from msd_core.workspace.modelling.comparing import compare, corpora_for
from msd_core.workspace.modelling.evaluating import ALL
from pages.widgets.comparison.charts import show_reliability, show_threshold_curves
from pages.widgets.comparison.choosing import choose_runs, choose_shared_corpus, show_version
from pages.widgets.comparison.coverage import offer_scoring, show_coverage
from pages.widgets.comparison.matrices import show_disagreements, show_matrices
from pages.widgets.comparison.overview import show_overview
from pages.widgets.comparison.tables import show_factors
from pages.widgets.heading import page_head
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.notices import show_corpus_note, show_run_warnings
from pages.widgets.visitor import current_workspace

st.html(Path(__file__).parent / "widgets" / "comparison" / "comparison.css")
head = page_head("Compare")
workspace = current_workspace()
every_run = list_runs(workspace)
if not every_run:
    stop_without_runs(workspace, "There is nothing to compare until a run has trained.", "compare_arrows")

runs = choose_runs(workspace, every_run)
if not runs:
    st.info("Choose one run or more above.", icon=":material/compare_arrows:")
    st.stop()
if not (corpora := corpora_for(workspace, runs)):
    st.info(
        "A comparison needs labels, and these runs have scored no labelled posts here.",
        icon=":material/label_off:",
    )
    st.stop()
with head:
    corpus = choose_shared_corpus(corpora)
    splits = {split: split.capitalize() for split in (TEST, VALIDATION, ALL)}
    split = st.segmented_control(
        "Split",
        splits,
        format_func=splits.__getitem__,
        default=TEST,
        required=True,
        key="split",
        bind="query-params",
    )
with st.container():
    show_corpus_note(corpus)
    show_version(workspace, runs, corpus)
    for run in runs:
        show_run_warnings(run)
    if any(run.corpus.stand_in and run.corpus != corpus for run in runs):
        st.caption(NO_POSTS)

with st.spinner("Lining up the runs' answers"):
    comparison = compare(workspace, runs, corpus, split)
with st.container():
    show_coverage(comparison)
    offer_scoring(workspace, runs, corpus)
if not comparison.entries:
    st.info(
        "These runs share no labelled post here that none of them trained on. "
        "Choose another split or corpus, or let every run score this one.",
        icon=":material/search_off:",
    )
    st.stop()

parts = {
    "Metrics": show_overview,
    "Right and wrong": show_matrices,
    "Disagreements": show_disagreements,
    "Curves": show_threshold_curves,
    "Calibration": show_reliability,
}
if any(entry.factor_names for entry in comparison.entries):
    parts["Factors"] = show_factors
for tab, show in zip(st.tabs(list(parts), key="compare_tab", on_change="rerun"), parts.values(), strict=True):
    if tab.open:
        with tab, st.spinner("Measuring"):
            show(comparison)
