"""Why this prediction, and whether that account can be trusted."""

import streamlit as st

from msd_core.explain.attribution import Attribution, Method
from msd_core.explain.faithfulness import FEWEST_WORDS, FIFTH, Deletion
from msd_core.figures.explanation import deletion_figure, top_words_figure
from msd_core.schema import OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.explaining.explanations import check_deletion, explain, graph_scores
from msd_core.workspace.explaining.subjects import Subject, answer_for
from pages.widgets.downloads import offer_download
from pages.widgets.explain.choosing import target_name, words_allowed
from pages.widgets.explain.highlights import explained_card, plain_card
from pages.widgets.explain.waiting import working
from pages.widgets.wording import percent

CHART = {"displaylogo": False}

_GOOD_ERROR = 0.05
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
        graph = graph_scores(subject, explanation)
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


def show_trust(workspace: Workspace, run: Run, subject: Subject, target: str) -> None:
    with working() as listener:
        explanation = explain(workspace, run, subject, target, listener)
        judged = explanation.answer["status"] == OK
        deletion = check_deletion(subject, explanation, listener) if judged else None
    if not judged:
        st.warning(
            "This run cannot judge this post, so do not rely on its highlights.", icon=":material/warning:"
        )
        return
    _show_completeness(explanation.attribution)
    if deletion is None:
        st.info(f"Removing words is no test of a post of fewer than {FEWEST_WORDS}.", icon=":material/info:")
        return
    _show_deletion(deletion, target_name(target))
    figure = deletion_figure(deletion, len(explanation.words), target_name(target))
    st.plotly_chart(figure, config=CHART, key=f"deletion_{run.id}")
    branch = " The text branch ranks the words, and the chance is the whole run's." if run.has_graph else ""
    st.caption(
        f"These checks say whether the highlights are true to the model, not whether it is right.{branch}"
    )


def _show_completeness(attribution: Attribution) -> None:
    error = attribution.completeness_error
    size = "" if error is None else f" The completeness error is {error:.1%}."
    if attribution.method is Method.OCCLUSION:
        st.info(
            f"**The scores need not add up.** Occlusion takes one word at a time, so it misses what words do "
            f"together.{size}",
            icon=":material/info:",
        )
    elif error is not None and error < _GOOD_ERROR:
        st.success(f"**The scores add up** to the model's output.{size}", icon=":material/check_circle:")
    else:
        st.warning(
            f"**The scores do not quite add up** to the model's output, so read them as rough.{size} "
            "This is usual where the model is undecided, and there is little to explain.",
            icon=":material/warning:",
        )
    steps = f" It took {attribution.steps} gradients." if attribution.method is Method.GRADIENTS else ""
    if size:
        st.caption(
            f"In log-odds, the model goes from {attribution.baseline:+.2f} without the words to "
            f"{attribution.output:+.2f} with them. The scores sum to {attribution.scores.sum():+.2f}.{steps}"
        )


def _show_deletion(deletion: Deletion, name: str) -> None:
    at = deletion.shares.index(FIFTH)
    top, random = deletion.moves()
    side = "toward" if deletion.flagged else "away from"
    figures = (
        f"Removing the fifth that point most {side} {name} takes the chance from {percent(deletion.whole)} "
        f"to {percent(deletion.top[at])}, a move of {100 * top:.1f} points. A random fifth moves it by "
        f"{100 * random:.1f}."
    )
    if deletion.passed:
        st.success(f"**The top words carry the answer.** {figures}", icon=":material/check_circle:")
    elif not deletion.moved:
        st.info(f"**The answer does not hang on a few words.** {figures}", icon=":material/info:")
    else:
        st.warning(f"**The top words do not stand out from the rest.** {figures}", icon=":material/warning:")
