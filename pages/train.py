"""Train a model, follow it, and look after the finished runs."""

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.figures.loss import loss_figure
from msd_core.models.catalogue import MODELS
from msd_core.store.records import Corpus
from msd_core.workspace.background.following import is_under_way, training_jobs
from msd_core.workspace.background.starting import cancel_job, start_training
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.training import TrainingRequest, estimate_seconds
from pages.widgets.bundles import show_bundles
from pages.widgets.choosers import choose_corpus
from pages.widgets.model_form import choose_training
from pages.widgets.notices import POLL_SECONDS, show_corpus_note, show_job, show_problem
from pages.widgets.run_card import show_run
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import duration

workspace = current_workspace()


def offer_start(request: TrainingRequest) -> None:
    try:
        seconds, under_way = estimate_seconds(workspace, request), is_under_way(workspace, request)
    except UserError as error:
        show_problem(str(error))
        return
    model = MODELS[request.model]
    title = "This model" if request.backbone else model.title
    download = ", plus a download the first time" if model.backbone and not request.backbone else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button("Start training", type="primary", icon=":material/play_arrow:", disabled=under_way)
        if under_way:
            st.markdown(f"{title} is being trained. You can leave the page meanwhile.")
        else:
            st.markdown(f"{title} should take **about {duration(seconds)}**{download}.")
    if asked and not under_way:
        start_training(workspace, request)
        st.session_state["train_started"] = True
        st.rerun()


def follow_jobs() -> None:
    for job in training_jobs(workspace):
        if not job.active:
            continue
        with st.container(border=True, key=f"job_{job.id}"):
            left, right = st.columns([6, 1], vertical_alignment="center")
            with left:
                show_job(job)
            if right.button("Cancel", key=f"cancel_{job.id}", width="stretch"):
                cancel_job(workspace, job.id)
                st.rerun()
            if job.progress.losses:
                figure = loss_figure((point.stage, point.step, point.loss) for point in job.progress.losses)
                st.plotly_chart(figure, key=f"loss_{job.id}", config={"displayModeBar": False})


def show_runs(corpus: Corpus) -> None:
    st.header("Runs", anchor=False)
    runs = [run for run in list_runs(workspace) if run.blueprint and not run.corpus.stand_in]
    own = [run for run in runs if run.corpus.id == corpus.id]
    note = "Newest first. The figures are for the stress class, on the test split."
    others = f" Other corpora have {counted(len(runs) - len(own), 'run')}." if len(runs) > len(own) else ""
    st.caption((note if own else "This corpus has no runs yet.") + others)
    for run in own:
        show_run(workspace, run)


# The name went to the run that was just started.
if st.session_state.pop("train_started", False):
    st.session_state["train_name"] = ""

st.title("Train")
with st.columns(2)[0]:
    corpus = choose_corpus(workspace)
with st.container():
    show_corpus_note(corpus)
    if corpus.report.splits["train"]:
        with st.container(border=True):
            offer_start(choose_training(corpus))
    else:
        st.info("This corpus has no labelled posts to learn from. A run from another corpus can score it.")
        st.page_link("pages/browse.py", label="Score it on Browse", icon=":material/forum:")

with st.container():
    jobs = training_jobs(workspace)
    if any(job.active for job in jobs):
        st.fragment(follow_jobs, run_every=POLL_SECONDS)()

show_runs(corpus)
show_bundles(workspace, corpus)
