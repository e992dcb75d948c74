"""What if: edit the post, and see each run's answer move."""

from collections.abc import Sequence

import streamlit as st

from msd_core.evaluation.predictions import column
from msd_core.figures.explanation import what_if_figure
from msd_core.schema import OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.explaining.subjects import Answer, Subject, answer_for, edited_subject, flagged_from
from pages.widgets.attempts import showing_problems
from pages.widgets.explain.choosing import explain_typed, own_findings, target_name, words_allowed
from pages.widgets.explain.waiting import working
from pages.widgets.explain.why import CHART
from pages.widgets.trust import current_setting
from pages.widgets.wording import percent, why_no_answer


def show_what_if(
    workspace: Workspace, runs: Sequence[Run], shown: Sequence[Run], subject: Subject, target: str
) -> None:
    """`shown` are those among `runs` that are selected at first."""
    by_id = {run.id: run for run in runs if run.can_score and target in run.targets}
    if not by_id:
        st.info("An edited post needs a run whose model is on this machine.", icon=":material/info:")
        return
    if not words_allowed("what_if"):
        return
    left, right = st.columns(2, gap="medium")
    with left:
        text = _edit(subject)
    with right, showing_problems():
        first = [run.id for run in shown if run.id in by_id]
        ids = st.multiselect("Runs", list(by_id), first, lambda run_id: by_id[run_id].name)
        if not ids:
            st.info("Choose the runs that are to score the edit.", icon=":material/info:")
            return
        edited = subject
        if text != subject.text:
            edited = edited_subject(
                workspace, subject, text, own_findings("what_if_findings", f"{subject.key} {text}")
            )
        chosen = [by_id[run_id] for run_id in ids]
        with working():
            before, after = ([_answer(workspace, run, post) for run in chosen] for post in (subject, edited))
        _show_changes([run.name for run in chosen], before, after, target)


def _answer(workspace: Workspace, run: Run, post: Subject) -> Answer:
    return flagged_from(answer_for(workspace, run, post) or {}, current_setting(workspace, run).cutoff)


def _edit(subject: Subject) -> str:
    key = f"what_if_{subject.key}"
    # Streamlit forgets a box that is not drawn, as when another tab is open.
    drafts = own_findings("what_if_draft", key)
    st.session_state.setdefault(key, drafts.get("text", subject.text))
    text = drafts["text"] = st.text_area("Edit the post", key=key, height=260)
    with st.container(horizontal=True):
        # Leaving the box sends its text, so this needs no action of its own.
        st.button("Score the edit", type="primary")
        st.button("Undo my edits", on_click=st.session_state.update, args=({key: subject.text},))
        st.button("Explain the edited text", on_click=_explain, args=(key,))
    st.caption(
        "The stored post stays as it is, and your edit is not saved."
        if subject.corpus
        else "Nothing is saved."
    )
    return text


def _explain(key: str) -> None:
    explain_typed(st.session_state[key])
    st.query_params.pop("view", None)


def _show_changes(names: list[str], before: list[Answer], after: list[Answer], target: str) -> None:
    chances = [
        [
            answer[column("probability", target)] if answer["status"] == OK else float("nan")
            for answer in answers
        ]
        for answers in (before, after)
    ]
    st.plotly_chart(what_if_figure(names, chances[0], chances[1], target_name(target)), config=CHART)
    st.dataframe(
        {
            "Run": names,
            "As written": [_in_words(answer, target) for answer in before],
            "Edited": [_in_words(answer, target) for answer in after],
            "Change": [100 * (new - old) for old, new in zip(*chances, strict=True)],
        },
        column_config={"Change": st.column_config.NumberColumn(format="%+.1f points")},
        hide_index=True,
        placeholder="–",
    )
    for status in dict.fromkeys(answer["status"] for answer in before + after if answer["status"] != OK):
        st.text(f"No answer: {why_no_answer(status)}.")
    st.caption("Each run flags at a threshold of its own, which need not fall at 50%.")


def _in_words(answer: Answer, target: str) -> str:
    if answer["status"] != OK:
        return "No answer"
    flag = "flagged" if answer[column("flagged", target)] else "not flagged"
    return f"{percent(answer[column('probability', target)])}, {flag}"
