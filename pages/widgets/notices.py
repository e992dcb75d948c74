"""What a page has to say about a corpus, a run, a job or a mistake."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from msd_core.store.records import Corpus, Job, JobState, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.background.starting import list_jobs
from msd_core.workspace.contents.runs import COLLAPSED
from pages.widgets.wording import duration, without_flags

POLL_SECONDS = 1.5


def show_corpus_note(corpus: Corpus) -> None:
    if corpus.fictional:
        st.caption(
            ":material/theater_comedy: **The demo posts are fictional**: model-written and model-labelled. "
            "Results on them say nothing about real posts."
        )


def show_run_warnings(run: Run, corpus: Corpus | None = None) -> None:
    """`corpus` is what the run is applied to."""
    if run.facts.collapsed:
        show_warning(f"{run.name}: {COLLAPSED}")
    if corpus and run.corpus.fictional and not corpus.fictional:
        show_warning("This run learnt from fictional, model-labelled posts. Do not rely on it for real ones.")


def show_warning(message: str) -> None:
    _show_box("warning", message)


def show_problem(message: str) -> None:
    """As plain text, since a message may hold users' names."""
    _show_box("problem", message)


def show_jobs(workspace: Workspace, jobs: Sequence[Job]) -> None:
    """The progress of `jobs`, kept current, or why they failed. The sidebar redraws the page as they end."""
    wanted = {job.id for job in jobs}

    @st.fragment(run_every=POLL_SECONDS if any(job.active for job in jobs) else None)
    def follow() -> None:
        for job in list_jobs(workspace):
            if job.id in wanted and (job.active or job.state == JobState.FAILED):
                with st.container(border=True, gap="xsmall"):
                    show_job(job)

    follow()


def show_job(job: Job) -> None:
    st.text(job.title)
    if job.state == JobState.FAILED:
        show_problem(f"This failed. {without_flags(job.error or '')}")
    elif job.state == JobState.WAITING:
        st.progress(0, "Waiting for its turn" if job.heavy else "Starting")
    else:
        progress = job.progress
        left = "" if progress.seconds_left is None else f" · about {duration(progress.seconds_left)} left"
        st.progress(min(max(progress.fraction, 0.0), 1.0), f"{progress.stage}{left}")


def _show_box(kind: str, message: str) -> None:
    st.html(f'<div class="msd-box msd-{kind}" role="alert">{escape(message)}</div>')
