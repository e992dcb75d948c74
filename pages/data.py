"""Import posts, see what a corpus holds, and remove posts."""

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.figures.corpus import balance_figure, factors_figure, lengths_figure, splits_figure
from msd_core.schema import TRAIN
from msd_core.store.records import Corpus
from msd_core.workspace.contents.describing import Description, describe_corpus
from msd_core.workspace.contents.exporting import export_posts
from pages.widgets.choosers import choose_corpus
from pages.widgets.data.erasing import announce_erasure, show_erasing
from pages.widgets.data.importing import JUST_IMPORTED, show_importer
from pages.widgets.data.report import show_import_report
from pages.widgets.downloads import offer_download
from pages.widgets.links import link_to
from pages.widgets.notices import show_corpus_note
from pages.widgets.visitor import current_workspace


def show_next_steps(corpus: Corpus) -> None:
    query = {"corpus": str(corpus.id)}
    with st.container(horizontal=True, vertical_alignment="center"):
        if corpus.report.splits[TRAIN]:
            link_to("train", "Train a model on them", query)
        link_to("browse", "Read and score them", query)
        if corpus.report.unlabelled:
            link_to("code", "Label them", query)


def show_counts(corpus: Corpus, description: Description) -> None:
    report = corpus.report
    counts = {
        "Posts": report.posts,
        "Labelled stress": report.positive,
        "Labelled no stress": report.negative,
        "Unlabelled": report.unlabelled,
        "Median words": description.median_words,
    }
    for place, (label, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        place.metric(label, f"{count:,}", border=True)
    if description.model_labelled and not corpus.fictional:
        st.caption(f"Model-labelled: {counted(description.model_labelled, 'post')}.")


def show_charts(corpus: Corpus, description: Description) -> None:
    figures = []
    if corpus.report.unlabelled < corpus.report.posts:
        figures += [balance_figure(description.splits), splits_figure(description.splits)]
    figures.append(lengths_figure(description.lengths))
    if not description.factors.empty:
        figures.append(factors_figure(description.factors))
    for pair in (figures[start : start + 2] for start in range(0, len(figures), 2)):
        for place, figure in zip(st.columns(len(pair), border=True), pair, strict=True):
            place.plotly_chart(figure, config={"displayModeBar": False})


workspace = current_workspace()

st.title("Data")
announce_erasure()
with st.container():
    # Another corpus's figures, under the form, would pass for the upload's.
    if show_importer(workspace):
        st.stop()

left, right = st.columns(2, vertical_alignment="bottom")
with left:
    corpus = choose_corpus(workspace)
with right:
    offer_download(
        "Download the posts", lambda: export_posts(workspace, corpus), f"corpus-{corpus.id}", corpus
    )
fresh = st.session_state.get(JUST_IMPORTED) == corpus.id
with st.container():
    show_corpus_note(corpus)
    if fresh:
        st.success(f"Imported {counted(corpus.report.posts, 'post')}.", icon=":material/check_circle:")
    show_next_steps(corpus)

with st.spinner("Counting the words"):
    description = describe_corpus(corpus)
show_counts(corpus, description)
show_import_report(corpus.report, expanded=fresh)
show_charts(corpus, description)
show_erasing(workspace, corpus)
