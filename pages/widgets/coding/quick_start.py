"""Start coding alone, in one click."""

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.store.workspace import Workspace
from msd_core.workspace.coding.queues import Queue, coding_runs, draw
from msd_core.workspace.coding.rounds import start_round
from pages.widgets.attempts import attempt
from pages.widgets.choosers import choose_corpus, choose_run
from pages.widgets.coding.choosing import choose_limit, select_round
from pages.widgets.links import link_to


def show_quick_start(workspace: Workspace) -> None:
    left, middle, right = st.columns([2, 2, 1])
    with left:
        corpus = choose_corpus(workspace)
    runs = coding_runs(workspace, corpus)
    with middle:
        run = choose_run(runs, corpus=corpus) if runs else None
    with right:
        limit = choose_limit()
    offers = {}
    if run:
        with st.spinner("Finding the errors"):
            errors = draw(workspace, corpus, Queue.ERRORS, run, limit)
        some = f"{len(errors.rows):,} of " if len(errors.rows) < errors.available else ""
        if errors.rows:
            offers[f"Code {some}this run's {counted(errors.available, 'error')}"] = errors
        else:
            st.caption("This run has no errors on validation or test posts that are not in a round already.")
    if corpus.report.unlabelled:
        queue = Queue.UNCERTAIN if run and run.has_probabilities else Queue.RANDOM
        if (unlabelled := draw(workspace, corpus, queue, run, limit)).rows:
            offers[f"Label {counted(len(unlabelled.rows), 'unlabelled post')}"] = unlabelled
    query = {"corpus": str(corpus.id)} | ({"run": str(run.id)} if run else {})
    with st.container(horizontal=True, vertical_alignment="center"):
        for number, (label, drawn) in enumerate(offers.items()):
            if st.button(label, type="secondary" if number else "primary", icon=":material/keyboard:"):
                with attempt():
                    select_round(start_round(workspace, drawn))
                    # With no link to follow, the page opens the round that has just been chosen.
                    st.query_params.clear()
        if not run:
            link_to("train", "Train a run, to code its errors", query)
        link_to("rounds", "Code as a team, or choose other posts", query | {"view": "new"})
