"""The frame of a page that makes runs: its opening, and its jobs."""

from collections.abc import Callable

import streamlit as st

from msd_core.figures.loss import loss_figure
from msd_core.store.records import Corpus, Job
from msd_core.store.workspace import Workspace
from msd_core.workspace.background.starting import cancel_job
from pages.widgets.choosers import choose_corpus
from pages.widgets.heading import page_head
from pages.widgets.notices import POLL_SECONDS, show_corpus_note, show_job

RUN_NAME = "run_name"


def open_page(workspace: Workspace, title: str, purpose: str) -> Corpus:
    # The name went to the run that was just started.
    if st.session_state.pop("run_started", False):
        st.session_state[RUN_NAME] = ""
    with page_head(title):
        corpus = choose_corpus(workspace)
    with st.container(gap="xsmall"):
        st.caption(purpose)
        show_corpus_note(corpus)
    return corpus


def redraw_as_started() -> None:
    st.session_state["run_started"] = True
    st.rerun()


def follow_jobs(workspace: Workspace, find: Callable[[], list[Job]]) -> None:
    """The progress of the jobs that `find` gives, kept current, or why they failed."""

    @st.fragment(run_every=POLL_SECONDS if any(job.active for job in find()) else None)
    def follow() -> None:
        for job in find():
            with st.container(border=True, key=f"job_{job.id}"):
                _show_cancellable(workspace, job)

    with st.container():
        follow()


def _show_cancellable(workspace: Workspace, job: Job) -> None:
    left, right = st.columns([6, 1], vertical_alignment="center")
    with left:
        show_job(job)
    if not job.active:
        return
    if right.button("Cancel", key=f"cancel_{job.id}", width="stretch"):
        cancel_job(workspace, job.id)
        st.rerun()
    if job.progress.losses:
        figure = loss_figure((point.stage, point.step, point.loss) for point in job.progress.losses)
        st.plotly_chart(figure, key=f"loss_{job.id}", config={"displayModeBar": False})
