"""Audit: does a run detect stress, or only that someone is queer?"""

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.figures.findings import identity_findings
from msd_core.figures.rate_tables import STYLE, identity_table, slice_table
from msd_core.workspace.audits.auditing import audit_identities, audit_slices, held_out, slice_columns
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.comparing import corpora_for
from pages.widgets.audit.swaps import show_swaps
from pages.widgets.audit.terms import show_terms
from pages.widgets.choosers import choose_run
from pages.widgets.comparison.choosing import choose_shared_corpus, show_version
from pages.widgets.heading import page_head
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.notices import show_corpus_note, show_run_warnings
from pages.widgets.visitor import current_workspace

st.html(STYLE)
head = page_head("Audit")
st.markdown("Does the model detect stress, or only that someone is queer?")
workspace = current_workspace()
runs = list_runs(workspace)
if not runs:
    stop_without_runs(workspace, "There is nothing to audit until a run has trained.", "balance")

with head:
    run = choose_run(runs)
if not (corpora := corpora_for(workspace, [run])):
    st.info("An audit needs labels, and this run's posts have none.", icon=":material/label_off:")
    st.stop()
with head:
    corpus = choose_shared_corpus(corpora)
with st.container():
    show_corpus_note(corpus)
    show_version(workspace, [run], corpus)
    show_run_warnings(run)

with st.spinner("Reading the run's answers"):
    n = len(held_out(workspace, run, corpus))
if not n:
    st.info(
        "This run has answered no labelled validation or test post here. Choose another run or corpus.",
        icon=":material/search_off:",
    )
    st.stop()

identities, swaps, slices, terms = st.tabs(
    ["By identity", "Term swaps", "Slices", "Term list"], key="audit_tab", on_change="rerun"
)
if identities.open:
    with identities:
        with st.spinner("Looking for identity terms"):
            rates = audit_identities(workspace, run, corpus)
        st.html(identity_findings(rates) + identity_table(rates, n))
        st.caption(
            f"The {counted(n, 'held-out post')} are the labelled validation and test posts that the run did "
            "not train on. A mention says nothing of who wrote a post, and these posts differ in more than "
            "the term: the swaps change the term alone. With this many rows, one may stand out by chance."
        )
if swaps.open:
    with swaps:
        show_swaps(workspace, run, corpus)
if slices.open:
    with slices:
        columns = slice_columns(corpus)
        by = st.selectbox("Slice by", list(columns), format_func=columns.__getitem__, width=360)
        with st.spinner("Measuring each slice"):
            sliced = audit_slices(workspace, run, corpus, by)
        st.html(slice_table(sliced.title, sliced.overall, sliced.slices))
        st.caption("Numbers and dates are cut at their quartiles. Values that few posts share are pooled.")
if terms.open:
    with terms:
        show_terms(workspace)
