"""Run the identity-term swaps, and show the results that were kept."""

import streamlit as st

from msd_core.errors import UserError
from msd_core.explain.swaps import MOST_POSTS
from msd_core.figures.findings import ABOUT_SWAPS, swap_findings
from msd_core.figures.rate_tables import swap_table
from msd_core.models.progress import Update
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.audits.swapping import KeptSwaps, audit_swaps, kept_swaps, swap_obstacle
from msd_core.workspace.contents.runs import list_runs
from pages.widgets.choosers import select_run
from pages.widgets.links import link_to
from pages.widgets.notices import show_problem, show_warning
from pages.widgets.wording import duration

_LABELS = {False: "Posts labelled no stress", True: "Posts labelled stress"}


def show_swaps(workspace: Workspace, run: Run, corpus: Corpus) -> None:
    st.caption(ABOUT_SWAPS)
    kept = kept_swaps(workspace, run, corpus)
    if kept:
        _show_results(kept)
    if obstacle := swap_obstacle(workspace, run, corpus):
        st.info(obstacle, icon=":material/block:")
    elif not may(workspace, Action.MANAGE, corpus):
        if not kept:
            _offer_others(workspace, run, corpus)
    elif not kept or kept.outdated:
        _offer_swaps(workspace, run, corpus)


def _offer_others(workspace: Workspace, run: Run, corpus: Corpus) -> None:
    """For someone who may not run the swaps."""
    st.info(
        "The swaps have not been run for this run, and only an admin can do that.", icon=":material/info:"
    )
    other = next((other for other in list_runs(workspace) if kept_swaps(workspace, other, corpus)), None)
    with st.container(horizontal=True, vertical_alignment="center"):
        if other:
            st.button("Show a run that has them", on_click=select_run, args=(other,))
        query = {"corpus": str(corpus.id), "run": str(run.id), "view": "what-if"}
        link_to("explain", "Swap a term yourself", query)


def _offer_swaps(workspace: Workspace, run: Run, corpus: Corpus) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Run the swaps", type="primary", icon=":material/swap_horiz:")
        st.caption(f"On {MOST_POSTS} posts at most. A large model takes a few minutes: keep this page open.")
    if not pressed:
        return
    bar = st.progress(0.0, "Loading the model")

    def report(update: Update) -> None:
        left = "" if update.seconds_left is None else f" · about {duration(update.seconds_left)} left"
        bar.progress(update.fraction, f"Scoring the swapped posts{left}")

    try:
        audit_swaps(workspace, run, corpus, report)
    except UserError as error:
        bar.empty()
        show_problem(str(error))
    else:
        st.rerun()


def _show_results(kept: KeptSwaps) -> None:
    results = kept.results
    if kept.outdated:
        show_warning("The term list has changed since these swaps were run.")
    st.html(swap_findings(results))
    stress = st.segmented_control(
        "Posts",
        list(_LABELS),
        format_func=_LABELS.__getitem__,
        default=False,
        required=True,
        key="swapped_label",
        label_visibility="collapsed",
    )
    if stress:
        st.caption(
            "A fall with a control term can be right here: such a post may no longer tell of minority stress."
        )
    st.html(swap_table(results, stress))
    st.caption(
        f"Run on {kept.created:%d %b %Y}, on {results.no_stress_posts + results.stress_posts:,} of the "
        f"{results.available:,} held-out posts with a term. A term's row omits the posts written with it."
    )
