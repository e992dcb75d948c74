"""One finished run: how it did, its settings, and what can be done with it."""

import json
from html import escape

import pandas as pd
import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.evaluation.bootstrap import Interval
from msd_core.evaluation.metrics import TITLES
from msd_core.models.prompted.address import parse_address
from msd_core.schema import FACTORS
from msd_core.store.records import ImportedFacts, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.predictions import count_abstentions
from msd_core.workspace.contents.runs import delete_run, rename_run
from msd_core.workspace.modelling.evaluating import Evaluation, evaluate, summarise_abstentions
from pages.widgets.choosers import select_run
from pages.widgets.notices import show_problem, show_run_warnings
from pages.widgets.wording import duration, figure

_HEADLINE = {
    "f1": ("F1", "Precision and recall in one figure, for the stress class. 1 is perfect."),
    "precision": ("Precision", "Of the test posts that it flags, the share labelled as stress."),
    "recall": ("Recall", "Of the test posts labelled as stress, the share that it flags."),
}


def show_run(workspace: Workspace, run: Run) -> None:
    facts = run.facts
    with st.container(border=True, key=f"run_{run.id}"):
        about, *places = st.columns([5, 1.3, 1.3, 1.3], vertical_alignment="center")
        about.html(
            f'<div class="msd-run"><strong>{escape(run.name)}</strong>'
            f"<small>{escape(run.title)} · {escape(_origin(run))} · "
            f"{counted(facts.test.n, 'test post')} · {run.created:%d %b %Y, %H:%M} UTC</small></div>"
        )
        for place, (name, (title, meaning)) in zip(places, _HEADLINE.items(), strict=True):
            place.metric(title, figure(getattr(facts.test, name)), help=meaning)
        show_run_warnings(run)
        if not run.blueprint:
            _show_coverage(run)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Browse its predictions", icon=":material/forum:", key=f"browse_{run.id}"):
                select_run(run)
                st.switch_page("pages/browse.py")
            _link_errors(run)
            _offer_rename(workspace, run)
            _offer_delete(workspace, run)
            detailed = st.toggle("Details", key=f"details_{run.id}")
        if detailed:
            _show_details(run, evaluate(workspace, run))


def _origin(run: Run) -> str:
    if isinstance(run.facts, ImportedFacts):
        return f"“{run.facts.answer_column}” in {run.facts.file}"
    if run.prompt:
        return f"at {parse_address(run.prompt.base_url).place}" if run.prompt.base_url else "on this machine"
    return f"{run.blueprint.recipe.name if run.blueprint else ''} recipe"


def _show_coverage(run: Run) -> None:
    if abstentions := count_abstentions(run):
        st.caption(f"It has {summarise_abstentions(abstentions)}. Details also counts them as errors.")
    if isinstance(run.facts, ImportedFacts) and (problems := run.facts.problems):
        with st.expander(f"{counted(len(problems), 'row')} of the file could not be used"):
            rows = [(problem.row, problem.reason) for problem in problems]
            st.dataframe(pd.DataFrame(rows, columns=["Row", "Why"]), hide_index=True)


def _link_errors(run: Run) -> None:
    if run.corpus.stand_in or not (run.corpus.report.positive or run.corpus.report.negative):
        return
    query = {"corpus": str(run.corpus.id), "run": str(run.id)}
    st.page_link("pages/code.py", label="Code its errors", icon=":material/keyboard:", query_params=query)


def _offer_rename(workspace: Workspace, run: Run) -> None:
    # The key changes with the name, which closes the menu once it has done its work.
    key = f"rename_{run.id}_{hash(run.name)}"
    with st.popover("Rename", icon=":material/edit:", key=key), st.form(f"{key}_form", border=False):
        name = st.text_input("New name", run.name, key=f"{key}_name", width=320)
        if st.form_submit_button("Save the name", type="primary"):
            try:
                rename_run(workspace, run, name)
            except UserError as error:
                show_problem(str(error))
            else:
                st.rerun()


def _offer_delete(workspace: Workspace, run: Run) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete_{run.id}"):
        st.text(f"Delete “{run.name}”, with its model and predictions? This cannot be undone.", width=320)
        st.button(
            "Delete this run",
            type="primary",
            key=f"confirm_{run.id}",
            on_click=delete_run,
            args=(workspace, run),
        )


def _show_details(run: Run, evaluation: Evaluation) -> None:
    left, right = st.columns([2, 3] if run.blueprint else 2)
    rows = {
        title: (figure(getattr(evaluation.metrics, name)), _range(evaluation.intervals.get(name)))
        for name, title in TITLES.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["On test", "95% interval"])
    if evaluation.strict:
        table["Abstentions as errors"] = [figure(getattr(evaluation.strict, name)) for name in TITLES]
    left.table(table)
    if run.prompt:
        right.code(run.prompt.template, None, wrap_lines=True)
    if evaluation.factors:
        factors = {
            FACTORS[factor]: (
                *(figure(value) for value in (metrics.precision, metrics.recall, metrics.f1)),
                f"{metrics.confusion.tp + metrics.confusion.fn:,} of {metrics.n:,}",
            )
            for factor, metrics in evaluation.factors.items()
        }
        columns = ["Precision", "Recall", "F1", "Test posts with it"]
        right.table(pd.DataFrame.from_dict(factors, orient="index", columns=columns))
    facts = run.facts
    mix = "" if facts.rule.lambda_ is None else f", λ {facts.rule.lambda_:g}"
    rule = f"Threshold {facts.rule.threshold:.3g}{mix}" if run.has_probabilities else "Bare labels"
    made = run.blueprint or run.prompt
    verb = "Trained" if run.blueprint else "Made"
    st.caption(
        f"{rule}, seed {made.seed}. {verb} in about {duration(facts.seconds)}." if made else f"{rule}."
    )
    with st.expander("Every setting"):
        settings = facts.model_dump(
            mode="json",
            by_alias=True,
            exclude={"rule", "test", "collapsed", "seconds", "planned_seconds", "unmatched", "conflicts"},
        )
        st.code(json.dumps(settings, indent=2, ensure_ascii=False), "json", height=360)


def _range(interval: Interval | None) -> str:
    return "–" if interval is None else " to ".join(map(figure, interval))
