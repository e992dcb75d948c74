"""What a page that needs a run shows until there is one."""

from typing import NoReturn

import streamlit as st

from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.background.following import training_jobs
from pages.widgets.notices import show_jobs


def stop_without_runs(workspace: Workspace, message: str, icon: str) -> NoReturn:
    can_train = may(workspace, Action.MANAGE)
    st.info(message if can_train else f"{message} An admin can train one.", icon=f":material/{icon}:")
    if can_train:
        st.page_link("pages/train.py", label="Go to Train", icon=":material/model_training:")
    show_jobs(workspace, training_jobs(workspace))
    st.stop()
