"""One finished run: how it did, its settings, and what can be done with it."""

from html import escape

import pandas as pd
import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.models.prompted.address import parse_address
from msd_core.store.records import ImportedFacts, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.predictions import count_abstentions
from msd_core.workspace.contents.runs import delete_run, rename_run
from msd_core.workspace.modelling.evaluating import evaluate, summarise_abstentions
from pages.widgets.attempts import attempt
from pages.widgets.links import link_to
from pages.widgets.notices import show_run_warnings
from pages.widgets.runs.details import show_details
from pages.widgets.runs.distilling import offer_distilling, show_lineage
from pages.widgets.wording import figure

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
        show_lineage(workspace, run)
        if not run.blueprint:
            _show_coverage(run)
        with st.container(horizontal=True, vertical_alignment="center"):
            _link_onwards(run)
            st.space("stretch")
            offer_distilling(workspace, run)
            _offer_rename(workspace, run)
            _offer_delete(workspace, run)
            detailed = st.toggle("Details", key=f"details_{run.id}")
        if detailed:
            show_details(run, evaluate(workspace, run))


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


def _link_onwards(run: Run) -> None:
    # A run from a bundle has no posts of its own to open.
    query = {"run": str(run.id)} | ({} if run.corpus.stand_in else {"corpus": str(run.corpus.id)})
    link_to("browse", "Browse its predictions", query)
    if run.corpus.report.positive or run.corpus.report.negative:
        link_to("compare", "Compare it", query)
        if not run.corpus.stand_in:
            link_to("code", "Code its errors", query)


def _offer_rename(workspace: Workspace, run: Run) -> None:
    # The key changes with the name, which closes the menu once it has done its work.
    key = f"rename_{run.id}_{hash(run.name)}"
    with st.popover("Rename", type="tertiary", key=key), st.form(f"{key}_form", border=False):
        name = st.text_input("New name", run.name, key=f"{key}_name", width=320)
        if st.form_submit_button("Save the name", type="primary"):
            with attempt():
                rename_run(workspace, run, name)


def _offer_delete(workspace: Workspace, run: Run) -> None:
    with st.popover("Delete", type="tertiary", key=f"delete_{run.id}"):
        st.text(f"Delete “{run.name}”, with its model and predictions? This cannot be undone.", width=320)
        st.button(
            "Delete this run",
            type="primary",
            key=f"confirm_{run.id}",
            on_click=delete_run,
            args=(workspace, run),
        )
