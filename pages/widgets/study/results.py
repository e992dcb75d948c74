"""A study's results so far."""

from functools import partial

import streamlit as st

from msd_core.figures.study import study_figures
from msd_core.store.records import Study
from msd_core.store.workspace import Workspace
from msd_core.study.results import Results
from msd_core.workspace.background.starting import cancel_job, start_study, study_failure, study_job
from msd_core.workspace.studies.reporting import report_archive, study_report
from pages.widgets.downloads import offer_file
from pages.widgets.links import link_to
from pages.widgets.notices import show_problem


def show_results(workspace: Workspace, study: Study) -> None:
    with st.spinner("Measuring the finished cells"):
        report = study_report(workspace, study)
    results = report.results
    _show_controls(workspace, study, results)
    if results.unfinished and (failure := study_failure(workspace, study)):
        for line in failure.splitlines():
            show_problem(line)
    if not results.outcomes:
        return
    for figure in study_figures(results):
        st.plotly_chart(figure, config={"displaylogo": False})
    for table in report.tables:
        st.subheader(table.title, anchor=False)
        st.dataframe(table.cells, hide_index=True, height="content")
        st.caption(table.note)
    st.subheader("Methods", anchor=False)
    st.text(report.methods)


def _show_controls(workspace: Workspace, study: Study, results: Results) -> None:
    job, finished, cells = study_job(workspace, study), len(results.outcomes), len(study.design.cells)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{finished:,} of {cells:,} cells finished**", width="content")
        if job and st.button("Stop", icon=":material/stop:"):
            cancel_job(workspace, job.id)
            st.rerun()
        if not job and finished < cells and st.button("Resume", icon=":material/play_arrow:"):
            start_study(workspace, study)
            st.rerun()
        if finished:
            archive, name = partial(report_archive, results), f"study-{study.id}.zip"
            offer_file("Download the report", archive, name, study.corpus, holds_text=False)
        if finished and study.design.keep_runs:
            link_to("compare", "Compare its runs", {"corpus": str(study.corpus.id)})
