"""What a page shows in place of results, while a run has not scored the corpus."""

import streamlit as st

from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.background.starting import scoring_job, start_scoring
from msd_core.workspace.contents.predictions import has_scored
from pages.widgets.notices import show_jobs


def stop_until_scored(workspace: Workspace, run: Run, corpus: Corpus) -> None:
    if not has_scored(workspace, run, corpus):
        offer_scoring(workspace, run, corpus)
        st.stop()


def offer_scoring(workspace: Workspace, run: Run, corpus: Corpus) -> None:
    if job := scoring_job(workspace, run, corpus):
        st.info("Results will appear here when the posts are scored.", icon=":material/hourglass_top:")
        show_jobs(workspace, [job])
    elif not run.can_score:
        st.info("This run has stored answers but no model here. Choose another run.", icon=":material/info:")
    elif may(workspace, Action.MANAGE, corpus):
        st.info("This run has not scored these posts yet.", icon=":material/info:")
        if st.button("Score these posts", type="primary"):
            start_scoring(workspace, run, corpus)
            st.rerun()
    else:
        st.info("This run has not scored these posts yet. An admin can start that.", icon=":material/info:")
