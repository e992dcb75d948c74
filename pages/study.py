"""Study: models × seeds on one split, with the paper's tables and ablations."""

from functools import partial

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.figures.study import study_figures
from msd_core.models.catalogue import MODELS
from msd_core.models.recipe import RECIPES
from msd_core.store.records import Corpus, Study
from msd_core.store.workspace import Workspace
from msd_core.study.design import LINKS, MOST_SEEDS, PAPER
from msd_core.study.methods import methods_paragraph
from msd_core.study.results import Results
from msd_core.study.tables import study_tables
from msd_core.workspace.background.starting import cancel_job, start_study, study_failure, study_job
from msd_core.workspace.studies.reporting import report_archive, study_results
from msd_core.workspace.studies.running import StudyRequest, estimate_study, list_studies, plan_study
from pages.widgets.choosers import choose_corpus
from pages.widgets.downloads import offer_file
from pages.widgets.notices import show_corpus_note, show_jobs, show_problem
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import duration

_REFRESH_SECONDS = 10


def ask_for_study(corpus: Corpus) -> StudyRequest:
    as_paper = st.toggle(
        "The paper's study", help="Every model of its tables 2 to 4, with its recipe and ablations."
    )
    titles = {name: model.title for name, model in MODELS.items()}
    titles |= {
        name + LINKS: f"{model.title} + threads and authors"
        for name, model in MODELS.items()
        if model.has_graph
    }
    models = [PAPER]
    if not as_paper:
        models = st.multiselect(
            "Models",
            list(titles),
            ["logreg", "minilm", "minilm-gcn"],
            format_func=titles.__getitem__,
            help="A head is tested against its own backbone when both are here.",
        )
    left, right = st.columns([3, 1])
    recipes = list(RECIPES)
    recipe = left.radio(
        "Recipe",
        recipes,
        recipes.index(PAPER) if as_paper else 0,
        captions=list(RECIPES.values()),
        horizontal=True,
    )
    seeds = right.number_input("Seeds", 1, MOST_SEEDS, 5, help="Each model is trained this many times.")
    ablations = st.checkbox(
        "Ablations: retrain each GCN at six values of λ, and take each CNN model apart", as_paper
    )
    keep_runs = st.checkbox("Keep each model's first seed as a run, to browse and compare")
    return StudyRequest(corpus.name, models, seeds, recipe, ablations=ablations, keep_runs=keep_runs)


def offer_new_study(workspace: Workspace, corpus: Corpus) -> None:
    request = ask_for_study(corpus)
    if not request.models:
        st.info("Choose at least one model.")
        return
    try:
        cells, seconds = estimate_study(workspace, request)
    except UserError as error:
        show_problem(str(error))
        return

    def start() -> None:
        study = plan_study(workspace, request)
        st.session_state["study"] = study.id
        if cells:
            start_study(workspace, study)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Start the study", type="primary", icon=":material/play_arrow:", on_click=start)
        st.caption(
            f"{counted(cells, 'cell')} to train (a cell is one model and seed): about {duration(seconds)}. "
            "You can stop and resume."
            if cells
            else "Every cell of this study is finished already."
        )


def describe(study: Study) -> str:
    models = ", ".join(variant.name for variant in study.design.with_role("model"))
    return f"Study {study.id} · {study.design.recipe} · {counted(study.design.seeds, 'seed')} · {models}"


def show_controls(workspace: Workspace, study: Study, results: Results) -> None:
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


def show_results(workspace: Workspace, study: Study) -> None:
    results = study_results(workspace, study)
    show_controls(workspace, study, results)
    if results.unfinished and (failure := study_failure(workspace, study)):
        for line in failure.splitlines():
            show_problem(line)
    if not results.outcomes:
        return
    for figure in study_figures(results):
        st.plotly_chart(figure)
    for table in study_tables(results):
        st.subheader(table.title, anchor=False)
        st.dataframe(table.cells, hide_index=True, height="content")
        st.caption(table.note)
    st.subheader("Methods", anchor=False)
    st.text(methods_paragraph(results))


workspace = current_workspace()
st.title("Study", anchor=False)
st.caption(
    "Train several models with several seeds on one split, and see which differences are more than noise."
)
with st.container(width=360):
    corpus = choose_corpus(workspace)
show_corpus_note(corpus)

studies = {study.id: study for study in list_studies(workspace) if study.corpus.id == corpus.id}
with st.expander("New study", expanded=not studies):
    offer_new_study(workspace, corpus)
if studies:
    chosen = studies[
        st.selectbox("Study", list(studies), format_func=lambda key: describe(studies[key]), key="study")
    ]
    if running := study_job(workspace, chosen):
        show_jobs(workspace, [running])
    st.fragment(show_results, run_every=_REFRESH_SECONDS if running else None)(workspace, chosen)
