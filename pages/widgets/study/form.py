"""Choose a study's models and seeds, and start it."""

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.models.catalogue import MODELS
from msd_core.models.recipe import RECIPES
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.study.design import LINKS, MOST_SEEDS, PAPER
from msd_core.workspace.background.forecasting import forecast_study
from msd_core.workspace.background.starting import start_study
from msd_core.workspace.studies.running import StudyRequest, plan_study
from pages.widgets.notices import show_problem
from pages.widgets.wording import duration


def offer_new_study(workspace: Workspace, corpus: Corpus) -> None:
    request = _choose_study(corpus)
    if not request.models:
        st.info("Choose at least one model.")
        return
    try:
        with st.spinner("Working out how long it will take"):
            cells, seconds = forecast_study(workspace, request)
    except UserError as error:
        show_problem(str(error))
        return

    def start() -> None:
        study = plan_study(workspace, request)
        st.session_state.update(study=study.id, new_study=False)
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


def _choose_study(corpus: Corpus) -> StudyRequest:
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
    left, right = st.columns(2)
    recipe = left.selectbox("Recipe", RECIPES, list(RECIPES).index(PAPER) if as_paper else 0, str.capitalize)
    left.caption(f"{RECIPES[recipe]}.")
    seeds = right.number_input("Seeds", 1, MOST_SEEDS, 5)
    right.caption("Each model is trained this many times, from different random starts.")
    ablations = st.checkbox(
        "Ablations: retrain each GCN at six values of λ, and take each CNN model apart", as_paper
    )
    keep_runs = st.checkbox("Keep each model's first seed as a run, to browse and compare")
    return StudyRequest(corpus.name, tuple(models), seeds, recipe, ablations=ablations, keep_runs=keep_runs)
