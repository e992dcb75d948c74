"""Why this prediction: the words that moved it."""

import streamlit as st

from msd_core.explain.attribution import Method
from msd_core.figures.explanation import top_words_figure
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.explaining.explanations import explain, graph_scores
from msd_core.workspace.explaining.subjects import Subject, answer_for
from pages.widgets.downloads import offer_download
from pages.widgets.explain.choosing import target_name, words_allowed
from pages.widgets.explain.highlights import explained_card, plain_card
from pages.widgets.explain.waiting import working

CHART = {"displaylogo": False}

_METHODS = {
    Method.GRADIENTS: "Integrated gradients: the words fade in from a neutral post, and each is credited "
    "with the change that it brings.",
    Method.EXACT: "Exact contributions: the model adds up a weight for each word, as shown here.",
    Method.OCCLUSION: "Occlusion: each word is removed in turn, and is credited with the change.",
}


def show_why(workspace: Workspace, run: Run, subject: Subject, target: str) -> None:
    if not run.can_score:
        st.html(plain_card(workspace, subject, run, answer_for(workspace, run, subject)))
        st.info(
            "This run's model is not on this machine, so its words cannot be scored and it can answer no new "
            "text. A reason that it gave is its own account, which nothing has checked.",
            icon=":material/info:",
        )
        return
    with working() as listener:
        explanation = explain(workspace, run, subject, target, listener)
        graph = graph_scores(run, subject, target)
    attribution = explanation.attribution
    st.html(explained_card(workspace, subject, explanation, graph))
    notes = [_METHODS[attribution.method]]
    if graph is not None:
        notes.append("The graph branch's shares are exact.")
    if attribution.unread:
        notes.append(f"This run cuts long posts, so it did not read the last {attribution.unread:,} words.")
    if explanation.words.prepared != subject.text.strip():
        notes.append(
            "The model reads the text tidied, with any link or contact detail redacted as in training."
        )
    st.caption(" ".join(notes))
    if not words_allowed(f"why_{run.id}"):
        return
    title = "The text branch's strongest words" if run.has_graph else "The strongest words"
    figure = top_words_figure(explanation.words.as_given, attribution.scores, target_name(target), title)
    st.plotly_chart(figure, config=CHART, key=f"top_words_{run.id}")
    if subject.corpus:
        offer_download(
            "Download the scores", explanation.table, f"word-scores-{run.id}", corpus=subject.corpus
        )
