"""Study: models × seeds on one split, with the paper's tables and ablations."""

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.store.records import Study
from msd_core.workspace.background.starting import study_job
from msd_core.workspace.studies.running import list_studies
from pages.widgets.notices import show_jobs
from pages.widgets.runs.making import open_page
from pages.widgets.study.form import offer_new_study
from pages.widgets.study.results import show_results
from pages.widgets.visitor import current_workspace

_REFRESH_SECONDS = 10


def describe(study: Study) -> str:
    design = study.design
    models = ", ".join(variant.title for variant in design.with_role("model"))
    return f"Study {study.id} · {design.recipe} recipe · {counted(design.seeds, 'seed')} · {models}"


workspace = current_workspace()
corpus = open_page(
    workspace,
    "Study",
    "Train several models with several seeds, and see which differences are more than noise.",
)

studies = {study.id: study for study in list_studies(workspace) if study.corpus.id == corpus.id}
if not studies:
    with st.container(border=True):
        offer_new_study(workspace, corpus)
else:
    if (new := st.expander("New study", key="new_study", on_change="rerun")).open:
        with new:
            offer_new_study(workspace, corpus)
    chosen = studies[
        st.selectbox("Study", list(studies), format_func=lambda key: describe(studies[key]), key="study")
    ]
    if running := study_job(workspace, chosen):
        show_jobs(workspace, [running])
    st.fragment(show_results, run_every=_REFRESH_SECONDS if running else None)(workspace, chosen)
