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
from pages.widgets.comparison.tables import show_abstentions, show_factors, show_metrics
from pages.widgets.downloads import offer_download
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.notices import show_corpus_note, show_run_warnings
from pages.widgets.visitor import current_workspace

SPLIT_NAMES = {TEST: "Test", VALIDATION: "Validation", ALL: "All"}

st.html(Path(__file__).parent / "widgets" / "comparison" / "comparison.css")
st.title("Compare")
workspace = current_workspace()
every_run = list_runs(workspace)
if not every_run:
    stop_without_runs(workspace, "There is nothing to compare until a run has trained.", "compare_arrows")

runs = choose_runs(every_run)
if not runs:
    st.info("Choose one run or more above.", icon=":material/compare_arrows:")
    st.stop()
if not (corpora := corpora_for(workspace, runs)):
    st.info(
        "A comparison needs labels, and these runs have scored no labelled posts here.",
        icon=":material/label_off:",
    )
    st.stop()
with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=300):
        corpus = choose_shared_corpus(corpora)
    split = st.segmented_control(
        "Split",
        list(SPLIT_NAMES),
        format_func=SPLIT_NAMES.__getitem__,
        default=TEST,
        required=True,
        key="split",
        bind="query-params",
    )
show_corpus_note(corpus)
show_version(workspace, runs, corpus)
for run in runs:
    show_run_warnings(run)
if any(run.corpus.stand_in and run.corpus != corpus for run in runs):
    st.caption(NO_POSTS)

comparison = compare(workspace, runs, corpus, split)
show_coverage(comparison)
offer_scoring(workspace, runs, corpus)
if not comparison.entries:
    st.info(
        "These runs share no labelled post here that none of them trained on. "
        "Choose another split or corpus, or let every run score this one.",
        icon=":material/search_off:",
    )
    st.stop()

st.header("How well each run finds stress")
show_metrics(comparison)
with st.container(horizontal=True):
    offer_download("Download the table", comparison.table, "comparison", corpus, holds_text=False)
    st.popover("What do these mean?", type="tertiary", icon=":material/help:").markdown(
        "- **Precision**: of the flagged posts, the share labelled stress.\n"
        "- **Recall**: of the posts labelled stress, the share flagged.\n"
        "- **F1**: both in one figure, high only when both are.\n"
        "- **Weighted** figures average both classes by size. Where stress is rare they stay high even if "
        "it is missed, as the last row shows.\n"
        "- **Intervals** come from resampling the posts, keeping those of one thread or author together. "
        "They do not cover the luck of training: the Study page repeats it over seeds.\n"
        "- A dash marks a figure that is undefined, such as precision when nothing is flagged."
    )

if comparison.abstained_on:
    st.header("Abstentions")
    st.caption(
        "A refusal, or a filtered or unreadable answer, is an abstention, never “no stress”. Here each "
        f"counts as its run's error, on all {len(comparison.posts) + comparison.abstained_on:,} shared posts."
    )
    show_abstentions(comparison)

st.header("Where each run is right and wrong")
st.caption("Rows are the labels, and columns the run's answers. Choose a cell to read its posts.")
show_matrices(comparison)

st.header("At every threshold")
show_threshold_curves(comparison)
show_reliability(comparison)

if any(entry.factors for entry in comparison.entries):
    st.header("By factor")
    show_factors(comparison)

st.header("Posts on which the runs disagree")
show_disagreements(comparison)
