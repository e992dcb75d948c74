"""Background jobs, on every page."""

import streamlit as st

from msd_core.locations import ASSETS
from msd_core.store.records import JobState
from msd_core.store.workspace import OWNER, VISITOR, Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.background.starting import TRAINING, dismiss_job, list_jobs
from pages.widgets.idle import is_idle
from pages.widgets.notices import POLL_SECONDS, show_job
from pages.widgets.visitor import current_workspace

# Each poll costs the server and the browser a redraw, and a whole team may have tabs open.
_BYSTANDER_POLL_SECONDS = 10


def show_sidebar() -> None:
    """A page that starts a job must do so in a callback, or rerun, for the sidebar to follow it."""
    st.html(ASSETS / "widgets.css")
    st.html(ASSETS / "sidebar.css")
    workspace = current_workspace()
    active = {job.id for job in list_jobs(workspace) if job.active}
    if done := st.session_state.pop("jobs_done", None):
        st.toast(done, icon=":material/check_circle:")
    with st.sidebar:
        if workspace.person == VISITOR:
            st.caption("Public demo: read-only. Nothing that you type is kept.")
        elif workspace.person != OWNER:
            st.text(f"{workspace.person.name} · {workspace.person.role}")
        every = POLL_SECONDS if may(workspace, Action.MANAGE) else _BYSTANDER_POLL_SECONDS
        st.fragment(_follow, run_every=every if active else None)(workspace, active)


def _follow(workspace: Workspace, active_when_drawn: set[int]) -> None:
    jobs = list_jobs(workspace)
    changed = active_when_drawn != {job.id for job in jobs if job.active}
    # The container is always there, so that the jobs below keep their places when the watcher goes.
    with st.container():
        redraw = bool(active_when_drawn) and is_idle(asking=changed)
    if redraw:
        done = {job.kind for job in jobs if job.id in active_when_drawn and job.state == JobState.DONE}
        if done:
            st.session_state["jobs_done"] = (
                "A new run is ready." if TRAINING in done else "The results are ready."
            )
        st.rerun()
    for job in jobs:
        if job.active or job.state == JobState.FAILED:
            with st.container(border=True, key=f"sidebar_job_{job.id}"):
                show_job(job)
                if not job.active and st.button("Dismiss", key=f"dismiss_{job.id}", type="tertiary"):
                    dismiss_job(workspace, job.id)
                    st.rerun()
