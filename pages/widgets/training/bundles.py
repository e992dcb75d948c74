"""Export a run for a colleague, import one of theirs, and list those that were imported."""

from collections.abc import Sequence

import streamlit as st

from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.runs import NO_POSTS, list_runs
from msd_core.workspace.safekeeping.bundles import (
    EXTENSION,
    REVEALS,
    bundle_bytes,
    bundled_runs,
    import_run,
    why_no_bundle,
)
from pages.widgets.attempts import attempt
from pages.widgets.downloads import offer_file
from pages.widgets.runs.card import show_run


def show_bundles(workspace: Workspace, corpus: Corpus) -> None:
    st.header("Share a run", anchor=False)
    imported = bundled_runs(workspace)
    own = [run for run in list_runs(workspace) if run.blueprint and run.corpus.id == corpus.id]
    left, right = st.columns(2, border=True)
    with left:
        _offer_export(workspace, own + imported)
    with right:
        _offer_import(workspace)
    if imported:
        st.header("Runs from colleagues", anchor=False)
        st.caption(f"Each can score any corpus on Browse. {NO_POSTS}")
        for run in imported:
            show_run(workspace, run)


def _offer_export(workspace: Workspace, runs: Sequence[Run]) -> None:
    st.subheader("Export for a colleague", anchor=False)
    if not runs:
        st.caption("Train a model on this corpus, and you can send it as one file, with no post in it.")
        return
    by_id = {run.id: run for run in sorted(runs, key=lambda run: bool(why_no_bundle(run)))}
    run = by_id[st.selectbox("Run to export", by_id, format_func=lambda run_id: by_id[run_id].name)]
    if reason := why_no_bundle(run):
        st.caption(reason)
        return
    st.caption(REVEALS)
    name = f"run-{run.id}.{EXTENSION}"
    offer_file("Export the run", lambda: bundle_bytes(workspace, run), name, run.corpus, holds_text=False)


def _offer_import(workspace: Workspace) -> None:
    st.subheader("Import a colleague's", anchor=False)
    # A new key empties the form, and lets the server drop the upload.
    imports = st.session_state.setdefault("bundles_imported", 0)
    file = st.file_uploader("Run bundle", key=f"bundle_{imports}", help="Nothing in the file is run as code.")
    name = st.text_input("Name for the run", placeholder="The name it had", key=f"bundle_name_{imports}")
    if not st.button("Import the run", icon=":material/upload:", disabled=file is None) or file is None:
        return
    with attempt(), st.spinner("Checking the model"):
        import_run(workspace, file, name.strip() or None)
        st.session_state["bundles_imported"] += 1
