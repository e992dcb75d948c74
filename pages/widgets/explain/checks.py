"""How far one post's answer can be trusted, and how far its explanation can."""

import streamlit as st

from msd_core.explain.attribution import Attribution, Method
from msd_core.explain.faithfulness import FEWEST_WORDS, FIFTH, Deletion
from msd_core.figures.explanation import deletion_figure
from msd_core.figures.icons import call_array
from msd_core.schema import LABEL, OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.trusting import band_record
from msd_core.workspace.explaining.explanations import check_deletion, explain
from msd_core.workspace.explaining.subjects import Subject, answer_for, band_of, flagged_from
from pages.widgets.explain.choosing import target_name
from pages.widgets.explain.waiting import working
from pages.widgets.explain.why import CHART
from pages.widgets.trust import caveats, current_setting, factor_record
from pages.widgets.wording import percent

_GOOD_ERROR = 0.05


def show_trust(workspace: Workspace, run: Run, subject: Subject, target: str) -> None:
    st.subheader("How often is such an answer right?", anchor=False)
    _show_record(workspace, run, subject, target)
    st.subheader("Are the highlighted words true to the model?", anchor=False)
    st.caption("These checks are of the explanation. A model can be faithfully explained, and wrong.")
    _show_checks(workspace, run, subject, target)


def _show_record(workspace: Workspace, run: Run, subject: Subject, target: str) -> None:
    with working():
        answer = answer_for(workspace, run, subject)
    if not answer or answer["status"] != OK or target not in run.targets:
        st.caption("This run gives no answer here.")
        return
    if target == LABEL:
        cutoff = current_setting(workspace, run).cutoff
        answer = flagged_from(answer, cutoff)
        band = band_of(answer)
        st.html(call_array(band, bool(answer["flagged"]), band_record(workspace, run, band, cutoff)))
    else:
        st.markdown(factor_record(workspace, run, target))
    st.caption(" ".join(caveats(subject.corpus or run.corpus, run)))


def _show_checks(workspace: Workspace, run: Run, subject: Subject, target: str) -> None:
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
    if run.has_graph:
        st.caption("The text branch ranks the words, and the chance is the whole run's.")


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
