"""Train a model, follow it, and look after the finished runs."""

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.models.catalogue import MODELS
from msd_core.schema import TRAIN
from msd_core.store.records import Corpus
from msd_core.workspace.background.following import training_jobs
from msd_core.workspace.background.forecasting import forecast_training
from msd_core.workspace.background.starting import start_training
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.training import TrainingRequest
from pages.widgets.links import link_to
from pages.widgets.notices import show_problem
from pages.widgets.runs.card import show_run
from pages.widgets.runs.making import follow_jobs, open_page, redraw_as_started
from pages.widgets.training.bundles import show_bundles
from pages.widgets.training.form import choose_training
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import duration, figure

workspace = current_workspace()


def offer_start(request: TrainingRequest) -> None:
    try:
        ahead = forecast_training(workspace, request)
    except UserError as error:
        show_problem(str(error))
        return
    model = MODELS[request.model]
    title = "This model" if request.backbone else model.title
    download = ", plus a download the first time" if model.backbone and not request.backbone else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button(
            "Start training",
            type="secondary" if ahead.made else "primary",
            icon=":material/play_arrow:",
            disabled=ahead.under_way,
        )
        if ahead.under_way:
            st.markdown(f"{title} is being trained. You can start another, or leave the page.")
        elif ahead.made:
            f1 = figure(ahead.made.facts.test.f1)
            st.markdown(f"{title} **is trained** with these settings, and its F1 is {f1}. Its run is below.")
        else:
            st.markdown(f"{title} should take **about {duration(ahead.seconds)}**{download}.")
    if asked and not ahead.under_way:
        start_training(workspace, request)
        redraw_as_started()


def show_runs(corpus: Corpus) -> None:
    runs = [run for run in list_runs(workspace) if run.blueprint and not run.corpus.stand_in]
    own, query = [run for run in runs if run.corpus.id == corpus.id], {"corpus": str(corpus.id)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Runs", anchor=False)
        if len(own) > 1:
            link_to("compare", "Compare the runs", query)
        if own:
            link_to("prompt", "Try a few-shot model", query)
            link_to("study", "Repeat over seeds", query)
    note = "Newest first. The figures are for the stress class, on the test split."
    others = f" Other corpora have {counted(len(runs) - len(own), 'run')}." if len(runs) > len(own) else ""
    st.caption((note if own else "This corpus has no runs yet.") + others)
    for run in own:
        show_run(workspace, run)


corpus = open_page(
    workspace,
    "Train",
    "A model learns from the corpus's training posts, and is kept with its results as a run.",
)
with st.container():
    if corpus.report.splits[TRAIN]:
        with st.container(border=True):
            offer_start(choose_training(corpus))
    else:
        st.info("This corpus has no labelled posts to learn from. A run from another corpus can score it.")
        with st.container(horizontal=True):
            link_to("browse", "Score it on Browse", {"corpus": str(corpus.id)})
            link_to("code", "Label some of its posts", {"corpus": str(corpus.id)})

follow_jobs(workspace, lambda: [job for job in training_jobs(workspace) if job.active])
show_runs(corpus)
show_bundles(workspace, corpus)
