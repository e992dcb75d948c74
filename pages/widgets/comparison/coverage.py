"""Which posts a comparison covers, which it leaves out, and how to cover more."""

from collections.abc import Sequence

import streamlit as st

from msd_core.schema import LABEL
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.background.starting import scoring_job, start_scoring
from msd_core.workspace.contents.predictions import has_scored
from msd_core.workspace.modelling.comparisons import Comparison
from pages.widgets.notices import show_jobs, show_warning


def show_coverage(comparison: Comparison) -> None:
    posts, left_out = comparison.posts, comparison.left_out
    counts = {
        "that a chosen run trained on": left_out.trained_on,
        "that not every run has scored": left_out.unshared,
        "whose labels differ between the corpora": left_out.labels_differ,
    }
    words = f"**n = {len(posts):,}** shared posts, {int(posts[LABEL].sum()):,} of them labelled stress."
    if reasons := [f"{count:,} {reason}" for reason, count in counts.items() if count]:
        words += f" Left out: {'; '.join(reasons)}."
    if comparison.abstained_on:
        words += f" A run abstained on {comparison.abstained_on:,} more, which count only under Abstentions."
    if comparison.tuned_on:
        words += (
            f" A run's validation split holds {comparison.tuned_on:,} of the shared posts, "
            "which can flatter it a little: its settings were chosen there."
        )
    st.markdown(words)
    if (run := comparison.narrowest) and comparison.entries:
        show_warning(
            f"{run.name} answered only some of these posts, so every run is measured on those alone. "
            "Take it out to compare the others on more."
        )


def offer_scoring(workspace: Workspace, runs: Sequence[Run], corpus: Corpus) -> None:
    """A run that has not scored `corpus` covers only the texts that its own corpus has too."""
    missing = [run for run in runs if run.can_score and not has_scored(workspace, run, corpus)]
    jobs = [job for run in missing if (job := scoring_job(workspace, run, corpus))]

    def score_all() -> None:
        for run in missing:
            start_scoring(workspace, run, corpus)

    if len(jobs) < len(missing):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(
                f"Not yet applied to the whole of {corpus.name}: {', '.join(run.name for run in missing)}"
            )
            if may(workspace, Action.MANAGE, corpus):
                st.button("Score this corpus", icon=":material/play_arrow:", on_click=score_all)
    if jobs:
        show_jobs(workspace, jobs)
