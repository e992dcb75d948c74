"""λ slider: re-mix a graph run's two branches, and watch the decisions change."""

import streamlit as st

from msd_core.schema import TEST, VALIDATION
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.graphs.mixing import explain_choice, graph_jobs, load_branches
from msd_core.workspace.studies.ablation import retrained_lambdas
from pages.widgets.choosers import choose_run
from pages.widgets.heading import page_head
from pages.widgets.mixer.component import show_mixer
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.notices import show_corpus_note, show_run_warnings
from pages.widgets.visitor import current_workspace

SPLIT_NAMES = {VALIDATION: "Validation", TEST: "Test (not for choosing λ)"}

workspace = current_workspace()
runs = [run for run in list_runs(workspace) if run.has_graph]

head = page_head("λ slider")
if not runs:
    st.write(
        "A graph run judges each post twice: by its own words (the **text branch**), and by the words that "
        "it shares with other posts (the **graph branch**). λ sets how much each counts."
    )
    missing = "There is no graph run yet. It takes a model with a GCN or GAT head."
    stop_without_runs(workspace, missing, "tune", graph_jobs(workspace))
with head:
    run = choose_run(runs, "Graph run")
split = head.segmented_control(
    "Posts",
    list(SPLIT_NAMES),
    format_func=SPLIT_NAMES.__getitem__,
    default=VALIDATION,
    required=True,
    key="lambda_split",
    persist_state="session",
)
show_run_warnings(run)

with st.spinner("Reading the two branches"):
    branches = load_branches(workspace, run, split)
if branches.posts.empty:
    why = "that you may see yet" if branches.hidden else "that the run did not train on"
    st.info(f"This split has no labelled post {why}.", icon=":material/info:")
else:
    retrained = retrained_lambdas(workspace, run, split)
    validation = branches if split == VALIDATION else load_branches(workspace, run, VALIDATION)
    show_mixer(workspace, run, split, branches, explain_choice(run, validation.curve), retrained)
if branches.left_out:
    st.caption(f"Posts left out because the run trained on the same text: {branches.left_out:,}.")
if branches.hidden:
    st.caption(
        f"Posts left out, figures included, until your blind labelling round closes: {branches.hidden:,}."
    )
show_corpus_note(run.corpus)
