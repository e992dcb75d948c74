"""Explain: why a run gives one post its answer, stored or typed."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from msd_core.figures.icons import ICON_STYLES
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.browsing.reading import read_stored, runs_for, start_reading
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.explaining.explanations import is_neural
from msd_core.workspace.explaining.subjects import Subject
from pages.widgets import explain
from pages.widgets.attempts import showing_problems
from pages.widgets.blurring import blur_switch
from pages.widgets.cards.component import CARD_STYLES, show_feedback
from pages.widgets.choosers import choose_corpus, choose_run
from pages.widgets.explain import choosing
from pages.widgets.explain.attention import show_attention
from pages.widgets.explain.checks import show_trust
from pages.widgets.explain.graph_evidence import show_graph_evidence
from pages.widgets.explain.highlights import legend
from pages.widgets.explain.what_if import show_what_if
from pages.widgets.explain.why import show_why
from pages.widgets.heading import page_head
from pages.widgets.links import link_back, link_to
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.notices import show_corpus_note, show_run_warnings
from pages.widgets.trust import current_setting
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import RESEARCH_TOOL

# Those that need no knowledge of machine learning come first.
VIEWS = {
    "why": "Why this prediction",
    "trust": "How far can I trust this?",
    "what-if": "What if",
    "graph": "Graph evidence",
    "attention": "Attention",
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
            show_graph_evidence(workspace, run, subject, target)
        else:
            show_what_if(workspace, runs, shown, subject, target)


def offer_feedback(run: Run, subject: Subject) -> None:
    if subject.corpus and may(workspace, Action.GIVE_FEEDBACK, subject.corpus):
        reading = start_reading(workspace, subject.corpus, run)
        post = read_stored(workspace, reading, subject.frame.index[0], current_setting(workspace, run).cutoff)
        if len(post):
            show_feedback(workspace, reading, post)


for styles in (Path(explain.__file__).with_name("explain.css"), CARD_STYLES, ICON_STYLES):
    st.html(styles)
head = page_head("Explain")
if not list_runs(workspace):
    stop_without_runs(workspace, "There is no run to explain yet.", "lightbulb")
with head:
    corpus = choose_corpus(workspace)
    runs = runs_for(workspace, corpus)
    run = choose_run(runs, corpus=corpus)
    beside = choosing.choose_second_run([other for other in runs if other.id != run.id])
    blur_switch()
shown = [run, beside] if beside else [run]

row = st.container(horizontal=True, vertical_alignment="bottom", key="explain_post")
with showing_problems():
    subject = choosing.choose_subject(workspace, corpus, row)
    with row:
        # Attention is the same for every target.
        target = choosing.choose_target(run, disabled=st.query_params.get("view") == "attention")
    with st.container(gap="xsmall"):
        for each in shown:
            show_run_warnings(each, subject.corpus if subject else None)
        if subject:
            with st.container(horizontal=True, gap="medium", key="explain_bar"):
                link_back()
                offer_feedback(run, subject)
    if subject:
        show_view(runs, shown, subject, target)
    else:
        st.info(
            "Choose a stored post or type your own, to see which words move the model.",
            icon=":material/lightbulb:",
        )
        link_to("browse", "Find a post on Browse")
st.caption(RESEARCH_TOOL)
show_corpus_note(next((each.corpus for each in shown if each.corpus.fictional), corpus))
