"""Explain: why a run gives one post its answer, stored or typed."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.browsing.listing import runs_for
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.explaining.explanations import is_neural
from msd_core.workspace.explaining.subjects import Subject
from pages.widgets import explain
from pages.widgets.blurring import blur_switch
from pages.widgets.choosers import choose_run
from pages.widgets.explain import choosing
from pages.widgets.explain.attention import show_attention
from pages.widgets.explain.highlights import legend
from pages.widgets.explain.waiting import showing_problems
from pages.widgets.explain.what_if import show_what_if
from pages.widgets.explain.why import show_trust, show_why
from pages.widgets.graph_evidence import show_graph_evidence
from pages.widgets.notices import show_corpus_note, show_run_warnings
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import RESEARCH_TOOL

VIEWS = {
    "why": "Why this prediction",
    "trust": "Can it be trusted",
    "attention": "Attention",
    "graph": "Graph evidence",
    "what-if": "What if",
}

workspace = current_workspace()


def side_by_side(
    show: Callable[[Workspace, Run, Subject, str], None], runs: Sequence[Run], subject: Subject, target: str
) -> None:
    for run, place in zip(runs, st.columns(len(runs), gap="medium"), strict=True):
        with place, showing_problems():
            if show is show_trust and len(runs) > 1:
                st.text(run.name)
            show(workspace, run, subject, target)


def show_view(runs: Sequence[Run], shown: Sequence[Run], subject: Subject, target: str) -> None:
    view, tab = choosing.open_view(VIEWS)
    with tab, showing_problems():
        if view == "why":
            if any(run.can_score for run in shown):
                st.html(legend(target))
            side_by_side(show_why, shown, subject, target)
        elif view == "trust":
            side_by_side(show_trust, shown, subject, target)
        elif view == "attention":
            show_attention(choosing.choose_one(shown, is_neural), subject)
        elif view == "graph":
            run = choosing.choose_one(shown, lambda run: run.has_graph and target in run.targets)
            show_graph_evidence(workspace, run, subject.frame, target)
        else:
            show_what_if(workspace, runs, shown, subject, target)


st.html(Path(explain.__file__).with_name("explain.css"))
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Explain")
    blur_switch()
if not list_runs(workspace):
    st.info(
        "There is no run to explain yet. One appears here once a model is trained.", icon=":material/info:"
    )
    if may(workspace, Action.MANAGE):
        st.page_link("pages/train.py", label="Train a model", icon=":material/model_training:")
    st.stop()

corpora, first, second, targets = st.columns([3, 3, 3, 2])
with corpora:
    corpus = choosing.choose_posts_corpus(workspace)
runs = runs_for(workspace, corpus)
with first:
    run = choose_run(runs, corpus=corpus)
with second:
    beside = choosing.choose_second_run([other for other in runs if other.id != run.id])
with targets:
    # Attention is the same for every target.
    target = choosing.choose_target(run, disabled=st.query_params.get("view") == "attention")
shown = [run, beside] if beside else [run]

with showing_problems():
    subject = choosing.choose_subject(workspace, corpus)
    with st.container():
        for each in shown:
            show_run_warnings(each)
    if subject:
        show_view(runs, shown, subject, target)
    else:
        st.info(
            "Choose a stored post or type your own, to see which words move the model. "
            "Posts on the other pages link here too.",
            icon=":material/lightbulb:",
        )
st.caption(RESEARCH_TOOL)
show_corpus_note(next((each.corpus for each in shown if each.corpus.fictional), corpus))
