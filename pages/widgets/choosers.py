"""Choose a corpus and a run. `carrying.py` takes the choice from page to page."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.contents.runs import list_runs
from pages.widgets.carrying import forget
from pages.widgets.visitor import current_workspace

Record = TypeVar("Record", Corpus, Run)


def choose_corpus(workspace: Workspace) -> Corpus:
    """By default the corpus that was imported last."""
    linked = st.query_params.get("corpus")
    corpus = _choose("Corpus", "corpus", list_corpora(workspace), select_corpus)
    if linked not in (None, str(corpus.id)):
        # A row names another post in another corpus.
        forget("post")
    return corpus


def choose_run(runs: Sequence[Run], label: str = "Run", corpus: Corpus | None = None) -> Run:
    """One of `runs`, which must not be empty; by default the first.

    With `corpus`, a default stays put while someone reads, unless it stood in until `corpus` had a run of its
    own. Without, the chosen corpus's runs are the first defaults, and choosing a run chooses its corpus.
    """
    if corpus is None:
        open_corpus = st.session_state.get("chosen_corpus") or st.session_state.get("shown_corpus")
        runs = sorted(runs, key=lambda run: str(run.corpus.id) != open_corpus)
    has_own = corpus is not None and runs[0].corpus.id == corpus.id
    stand_ins = {str(run.id) for run in runs if has_own and run.corpus.id != runs[0].corpus.id}
    shown = st.session_state.get("shown_run")
    if shown and shown not in {str(run.id) for run in list_runs(current_workspace())}:
        st.toast(
            "The run that you were looking at was deleted, so another is shown.", icon=":material/delete:"
        )
    if shown in stand_ins and shown == st.query_params.get("run") != st.session_state.get("chosen_run"):
        del st.query_params["run"]
    run = _choose(label, "run", runs, select_run if corpus is None else lambda run: _remember("run", run.id))
    if corpus is None and st.session_state.get("chosen_run") == str(run.id):
        st.session_state.setdefault("chosen_corpus", str(run.corpus.id))
    return run


def chosen_or_first(kind: str, records: Sequence[Record]) -> Record:
    """What the chooser of a "corpus" or a "run" would show now."""
    by_id = {str(record.id): record for record in records}
    wanted = (st.query_params.get(kind), st.session_state.get(f"chosen_{kind}"))
    return next((by_id[record_id] for record_id in wanted if record_id in by_id), records[0])


def select_corpus(corpus: Corpus) -> None:
    """Make `corpus` the choice on every page."""
    _remember("corpus", corpus.id)
    # They were chosen for another corpus.
    forget("run")
    forget("post")


def select_run(run: Run) -> None:
    """Make `run` and its corpus the choice on every page."""
    if st.query_params.get("corpus") != str(run.corpus.id):
        select_corpus(run.corpus)
    _remember("corpus", run.corpus.id)
    _remember("run", run.id)


def _remember(kind: str, record_id: int) -> None:
    st.session_state[f"chosen_{kind}"] = st.query_params[kind] = str(record_id)


def _choose(label: str, kind: str, records: Sequence[Record], take: Callable[[Record], None]) -> Record:
    by_id: dict[str, Record] = {str(record.id): record for record in records}
    linked, key = st.query_params.get(kind), f"{kind}_chooser"
    # A link is a choice too. The id that this function put in the URL as a default is not.
    if linked in by_id and linked != st.session_state.get(f"shown_{kind}"):
        st.session_state[f"chosen_{kind}"] = linked
    shown = str(chosen_or_first(kind, records).id)

    st.session_state[f"shown_{kind}"] = shown
    if linked != shown:
        st.query_params[kind] = shown
    # Even if unchanged: another page's box is a new one in the browser, and would show its first option.
    st.session_state[key] = shown

    def change() -> None:
        # After Back, Streamlit can report the last page's box as changed when nobody has touched it.
        if (picked := st.session_state.get(key)) in by_id and picked != st.session_state[f"shown_{kind}"]:
            take(by_id[picked])

    st.selectbox(
        label,
        list(by_id),
        format_func=lambda record_id: by_id[record_id].name,
        key=key,
        on_change=change,
    )
    return by_id[shown]
