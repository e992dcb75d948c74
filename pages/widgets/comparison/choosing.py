"""Choose the runs to compare, and the corpus to compare them on. The URL holds their ids."""

from collections.abc import Sequence

import streamlit as st

from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.contents.predictions import has_scored
from msd_core.workspace.modelling.comparing import newest_version, usual_runs


def choose_runs(workspace: Workspace, runs: Sequence[Run]) -> list[Run]:
    """A choice made here lasts until another corpus or run is chosen elsewhere. `runs` is newest first."""
    by_id, (corpus, run) = {str(run.id): run for run in runs}, _chosen_elsewhere(workspace, runs)
    key = f"compared_{corpus and corpus.id}_{run and run.id}"
    if "runs" in st.query_params:
        wanted = st.query_params["runs"].split(",")
    else:
        wanted = st.session_state.get(key) or [str(each.id) for each in usual_runs(runs, corpus, run)]
    chosen = [run_id for run_id in dict.fromkeys(wanted) if run_id in by_id]

    def take() -> None:
        st.session_state[key] = st.session_state["runs_chooser"]
        st.query_params["runs"] = ",".join(st.session_state[key])

    if st.session_state.get("runs_chooser") != chosen:
        st.session_state["runs_chooser"] = chosen
    if st.query_params.get("runs") != ",".join(chosen):
        st.query_params["runs"] = ",".join(chosen)
    st.multiselect(
        "Runs",
        list(by_id),
        format_func=lambda run_id: by_id[run_id].name,
        key="runs_chooser",
        on_change=take,
        placeholder="Choose runs",
        help="The others are measured against the first.",
    )
    return [by_id[run_id] for run_id in chosen]


def _chosen_elsewhere(workspace: Workspace, runs: Sequence[Run]) -> tuple[Corpus | None, Run | None]:
    corpus_id, run_id = st.session_state.get("chosen_corpus"), st.session_state.get("chosen_run")
    corpus = next((corpus for corpus in list_corpora(workspace) if str(corpus.id) == corpus_id), None)
    run = next((run for run in runs if str(run.id) == run_id), None)
    outdated = run and corpus and not run.corpus.stand_in and not has_scored(workspace, run, corpus)
    return corpus, None if outdated else run


def choose_shared_corpus(corpora: Sequence[Corpus]) -> Corpus:
    """By default the first. Only a choice that the user has made goes in the URL."""
    by_id = {str(corpus.version_id): corpus for corpus in corpora}
    versioned = {corpus.id for corpus in corpora if corpus.number > 1}
    titles = {
        version_id: f"{corpus.name}, version {corpus.number}" if corpus.id in versioned else corpus.name
        for version_id, corpus in by_id.items()
    }
    linked = st.query_params.get("on", "")
    shown = linked if linked in by_id else next(iter(by_id))
    if st.session_state.get("shared_corpus_chooser") != shown:
        st.session_state["shared_corpus_chooser"] = shown
    st.selectbox(
        "On the corpus",
        list(by_id),
        format_func=titles.__getitem__,
        key="shared_corpus_chooser",
        on_change=lambda: st.query_params.update(on=st.session_state["shared_corpus_chooser"]),
        help="Its splits and labels are used. A run from another corpus is matched to it by text.",
    )
    return by_id[shown]


def show_version(workspace: Workspace, runs: Sequence[Run], corpus: Corpus) -> None:
    """Whose labels are in use, where the corpus has had several versions."""
    if (newest := newest_version(workspace, corpus)) <= 1:
        return
    words = f"The labels are those of version {corpus.number} of {newest}."
    if corpus.number < newest:
        words += " Choose the newest under “On the corpus” to judge by its labels instead."
    if others := [run for run in runs if run.corpus.id == corpus.id and run.corpus.number != corpus.number]:
        made = ", ".join(f"{run.name} (version {run.corpus.number})" for run in others)
        words += f" Made on another version, so its own figures can differ: {made}."
    st.text(words)
