"""Print a summary of the listed posts."""

from datetime import date

import pandas as pd
import streamlit as st

from msd_core.figures.summary import Summary, summary_page
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.listing import Filters, band_counts, found_counts
from msd_core.workspace.browsing.reading import Reading, with_feedback
from msd_core.workspace.browsing.trusting import outcomes_at
from pages.widgets.filters import filter_words
from pages.widgets.trust import caveats, current_setting, expected_prevalence
from pages.widgets.wording import RESEARCH_TOOL


@st.dialog("One-page summary", width="medium")
def show_summary(
    workspace: Workspace, reading: Reading, run: Run, posts: pd.DataFrame, filters: Filters
) -> None:
    setting = current_setting(workspace, run)
    learnt = int(posts["trained_on"].sum())
    flattered = f"The model trained on {learnt:,} of the listed posts, which flatters it." if learnt else ""
    summary = Summary(
        corpus=reading.corpus.name,
        run=run.name,
        day=date.today(),
        notice=RESEARCH_TOOL,
        filters=filter_words(filters),
        bands=band_counts(posts),
        factors=found_counts(posts),
        follow_ups=int(with_feedback(workspace, reading, posts)["follow_up"].sum()),
        outcomes=outcomes_at(workspace, run, setting.cutoff),
        prevalence=expected_prevalence(run),
        caveats=[setting.words, *caveats(reading.corpus, run), flattered],
    )
    st.iframe(summary_page(summary), alt="The summary, as it will be printed")
