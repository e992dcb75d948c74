"""What a page that needs a run shows until there is one."""

from collections.abc import Sequence
from typing import NoReturn

import streamlit as st

from msd_core.store.records import Job
from msd_core.store.workspace import VISITOR, Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.background.following import training_jobs
from pages.widgets.links import link_to
from pages.widgets.notices import show_jobs


def stop_without_runs(
    workspace: Workspace, message: str, icon: str, jobs: Sequence[Job] | None = None
) -> NoReturn:
    """`jobs` are those that would give the page a run: by default, any training."""
    jobs = training_jobs(workspace) if jobs is None else jobs
    if any(job.active for job in jobs):
        st.info(f"{message} One is training, and will appear here.", icon=":material/hourglass_top:")
    else:
        asks_admin = not may(workspace, Action.MANAGE) and workspace.person != VISITOR
        st.info(f"{message} An admin can train one." if asks_admin else message, icon=f":material/{icon}:")
        link_to("train", "Go to Train")
    show_jobs(workspace, jobs)
    st.stop()
