"""A comparison's first tab: how well each run finds stress, and where to go from there."""

from functools import partial

import streamlit as st

from msd_core.workspace.modelling.comparison_files import comparison_bytes
from msd_core.workspace.modelling.comparisons import Comparison
from pages.widgets.comparison.tables import show_abstentions, show_metrics
from pages.widgets.links import link_to
from pages.widgets.paper_tables import offer_table

_MEANINGS = """
- **Precision**: of the flagged posts, the share labelled stress.
- **Recall**: of the posts labelled stress, the share flagged.
- **F1**: both in one figure, high only when both are.
- **Weighted** figures average both classes by size. Where stress is rare they stay high even if it is missed,
  as the last row shows.
- **ROC AUC**: how often a stress post scores above another post. Guessing gives 0.5.
- **Threshold**: the score from which a run flags a post. **λ** is the weight that it gives its graph.
- **Intervals** come from resampling the posts, keeping those of one thread or author together. They do not
  cover the luck of training: a study repeats it over seeds.
- A dash marks a figure that is undefined, such as precision when nothing is flagged.
"""


def show_overview(comparison: Comparison) -> None:
    corpus = comparison.corpus
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_table("Download the table", partial(comparison_bytes, comparison), "comparison", corpus)
        st.popover("What do these mean?", type="tertiary", icon=":material/help:").markdown(_MEANINGS)
        if not corpus.stand_in:
            st.space("stretch")
            link_to("code", "Code a run's errors", {"corpus": str(corpus.id)})
            link_to("study", "Repeat over seeds", {"corpus": str(corpus.id)})
    show_metrics(comparison)
    if comparison.abstained_on:
        shared = len(comparison.posts) + comparison.abstained_on
        st.subheader("Abstentions", anchor=False)
        st.caption(
            "A refusal, or a filtered or unreadable answer, is an abstention, never “no stress”. Here each "
            f"counts as its run's error, on all {shared:,} shared posts."
        )
        show_abstentions(comparison)
