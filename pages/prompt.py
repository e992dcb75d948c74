"""Ask a language model about posts without training it, or bring in answers made elsewhere."""

from functools import partial

import streamlit as st

from msd_core.errors import UserError
from msd_core.schema import VALIDATION
from msd_core.store.records import Corpus, Job
from msd_core.workspace.background.demo import lacks_few_shot_run, start_few_shot_run
from msd_core.workspace.background.following import prompting_jobs
from msd_core.workspace.background.starting import prompting_job, start_prompting
from msd_core.workspace.contents.corpora import DEMO
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.prompting.asking import try_out
from msd_core.workspace.prompting.orders import PromptOrder, PromptRequest, settle_prompt
from msd_core.workspace.prompting.sending import destination
from pages.widgets.notices import show_problem
from pages.widgets.prompting.consent import show_restriction, with_consent
from pages.widgets.prompting.fields import in_fields
from pages.widgets.prompting.form import choose_prompt
from pages.widgets.prompting.trying import TRIED_POSTS, ask_for_try, show_preview, show_try
from pages.widgets.prompting.uploading import show_upload
from pages.widgets.runs.card import show_run
from pages.widgets.runs.making import follow_jobs, open_page, redraw_as_started
from pages.widgets.visitor import current_workspace

workspace = current_workspace()


def offer_demo_run() -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if st.button("Make a few-shot run", icon=":material/bolt:"):
            start_few_shot_run(workspace)
            st.rerun()
        st.caption(
            "A small model on this machine sees three examples and labels the demo's test posts. It needs no "
            "key, downloads 270 MB once, and makes plenty of errors to code.",
            width="stretch",
        )


def start(order: PromptOrder, consent: bool) -> None:
    start_prompting(workspace, order, consent)
    redraw_as_started()


def offer_start(request: PromptRequest) -> None:
    if not request.model.strip():
        st.caption("Name a model to go on.")
        return
    order = settle_prompt(workspace, request)
    host = destination(order)
    if barred := bool(host and order.corpus.restricted):
        show_restriction(workspace, order.corpus, str(host))
    under_way = prompting_job(workspace, order) is not None
    with st.container(horizontal=True, vertical_alignment="center"):
        run = st.button(
            "Start the run", type="primary", icon=":material/play_arrow:", disabled=barred or under_way
        )
        untriable = barred or not order.corpus.report.splits[VALIDATION]
        tried = st.button(
            f"Try on {TRIED_POSTS} validation posts", icon=":material/science:", disabled=untriable
        )
        if under_way:
            st.caption("This run is under way. You can leave the page meanwhile.")
        elif not barred:
            where = "You are asked before any leaves this machine" if host else "They stay on this machine"
            st.caption(f"Posts to ask about: {order.count():,}. {where}.")
    show_preview(workspace, order)
    if run:
        with_consent(workspace, order, partial(start, order))
    elif tried:
        few = try_out(order, TRIED_POSTS)
        with_consent(workspace, few, partial(ask_for_try, few))
    show_try(workspace, order)


def show_runs(corpus: Corpus) -> None:
    st.header("Prompted and imported runs", anchor=False)
    runs = [run for run in list_runs(workspace) if run.corpus.id == corpus.id and not run.blueprint]
    st.caption(
        "Newest first. The figures are for the stress class, on the test posts that the run answered."
        if runs
        else "This corpus has none yet. Start one above, and it appears in Browse and Compare like any run."
    )
    for run in runs:
        show_run(workspace, run)


def own_jobs(corpus: Corpus) -> list[Job]:
    return [
        job.model_copy(update={"error": in_fields(job.error)}) for job in prompting_jobs(workspace, corpus)
    ]


corpus = open_page(
    workspace, "Prompt", "Ask a language model about each post, with a few examples or none, and no training."
)
with st.container():
    if corpus.name == DEMO and lacks_few_shot_run(workspace):
        offer_demo_run()

asking, importing = st.tabs(["Ask a model", "Import answers"], key="prompt_tab")
with asking:
    try:
        offer_start(choose_prompt(corpus))
    except UserError as error:
        show_problem(in_fields(error))
with importing:
    show_upload(workspace, corpus)

follow_jobs(workspace, partial(own_jobs, corpus))
show_runs(corpus)
