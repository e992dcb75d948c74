"""Offer a faster version of a large run, and say what such a run came from."""

import streamlit as st

from msd_core.errors import UserError
from msd_core.schema import DEFAULT_AGREEMENT
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.background.forecasting import forecast_distilling
from msd_core.workspace.background.starting import start_distilling
from msd_core.workspace.modelling.distilling import DistillingRequest, why_not_distil
from msd_core.workspace.modelling.lineage import teacher_run
from pages.widgets.attempts import attempt
from pages.widgets.links import link_to
from pages.widgets.notices import show_problem
from pages.widgets.wording import duration, figure, percent


def offer_distilling(workspace: Workspace, run: Run) -> None:
    if why_not_distil(run):
        return
    key = f"distil_{run.id}"
    menu = st.popover("Make it faster", type="tertiary", key=key, on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=420):
        st.markdown(
            "For scoring millions of posts. A small model learns this run's answers, and passes only its "
            "least sure posts back to it. This is called distilling. It makes a new run, and leaves this one "
            "as it is."
        )
        agreement = st.slider(
            "Agreement with this run",
            90,
            100,
            round(100 * DEFAULT_AGREEMENT),
            format="%d%%",
            help="The share of validation posts that the two must flag alike. A lower share makes a faster "
            "run. Of a graph run, only the text branch is copied.",
            key=f"{key}_agreement",
        )
        _offer_start(workspace, DistillingRequest(run.name, agreement=agreement / 100), key)


def _offer_start(workspace: Workspace, request: DistillingRequest, key: str) -> None:
    try:
        ahead = forecast_distilling(workspace, request)
    except UserError as error:
        show_problem(str(error))
        return
    if ahead.under_way:
        st.caption("It is being made. You can leave the page meanwhile.")
    elif ahead.made:
        st.text(f"It has been made already, as {ahead.made.name}.")
    else:
        st.caption(
            f"It should take about {duration(ahead.seconds)}, plus a download of MiniLM the first time."
        )
        if st.button("Make the faster run", type="primary", key=f"{key}_start"):
            with attempt():
                start_distilling(workspace, request)


def show_lineage(workspace: Workspace, run: Run) -> None:
    if run.blueprint is None or run.passed_on is None:
        return
    teacher = teacher_run(workspace, run.corpus, run.blueprint)
    source = f"{teacher.name} (F1 {figure(teacher.facts.test.f1)})" if teacher else "a run that is not here"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(
            f"Distilled from {source}. The small model answers alone for {percent(1 - run.passed_on)} of the "
            "validation posts.",
            width="stretch",
        )
        if teacher:
            link_to("compare", "Compare the two", {"runs": f"{teacher.id},{run.id}"})
