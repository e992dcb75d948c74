"""The graph's evidence for one post: each word's share, and the training posts behind the words."""

import streamlit as st

from msd_core.figures.graph_evidence import evidence_drawing, shares_figure
from msd_core.graph.links import term_title
from msd_core.schema import LABEL, OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.explaining.explanations import graph_scores, graph_shares, words_of
from msd_core.workspace.explaining.subjects import Subject, answer_for
from msd_core.workspace.graphs.building import words_pattern
from msd_core.workspace.graphs.evidence import Evidence, graph_evidence
from pages.widgets.explain.choosing import target_name, words_allowed
from pages.widgets.explain.highlights import graph_card, legend
from pages.widgets.explain.mix import show_mix
from pages.widgets.explain.waiting import working
from pages.widgets.explain.why import CHART
from pages.widgets.links import explain_query, link_to
from pages.widgets.network.component import show_network
from pages.widgets.posts import show_posts

_NAMED_WORDS = 3


def show_graph_evidence(workspace: Workspace, run: Run, subject: Subject, target: str) -> None:
    if not run.has_graph:
        st.info("This run has no graph branch. Choose one with a GCN or GAT head.", icon=":material/info:")
        return
    with working():
        answer = answer_for(workspace, run, subject)
    # A stored answer needs no model, so it is there to read while the model loads.
    if answer and answer["status"] == OK and target == LABEL:
        show_mix(run, answer)
    with working():
        scores = graph_scores(run, subject, target)
    if scores is None:
        st.info("This run's graph did not learn that factor. Choose stress.", icon=":material/info:")
        return
    st.html(graph_card(subject, words_of(run, subject), scores) + legend(target))
    shares, name = graph_shares(run, subject), target_name(target)
    with st.spinner("Finding the training posts."):
        evidence = graph_evidence(workspace, run, subject.frame, shares, target)
    if evidence.words.empty:
        st.info("The graph holds none of this post's words, so it has no evidence.", icon=":material/info:")
    if not words_allowed("graph_evidence"):
        return
    left, right = st.columns(2)
    left.plotly_chart(shares_figure(shares, target, name), config=CHART)
    if not evidence.posts.empty:
        with right:
            drawing = evidence_drawing(evidence.words, evidence.posts, evidence.paths, target, name)
            show_network(drawing, "evidence_network", f"{run.id} {subject.key} {target}", height=440)
    _show_notes(run, evidence)
    if subject.corpus and subject.corpus.id == run.corpus.id:
        link_to(
            "graph", "Walk the graph from this post", explain_query(run.corpus, run, subject.frame.index[0])
        )
    if not evidence.posts.empty:
        _show_training_posts(run, evidence)


def _show_notes(run: Run, evidence: Evidence) -> None:
    notes = ["The bars are exact: they add up to the graph branch's score."]
    if evidence.in_graph:
        notes.append("This post is in the graph itself, so part of each word's share is its own echo.")
    if run.blueprint and run.blueprint.recipe.graph.transductive:
        notes.append(
            "This graph also holds the validation and test posts, without labels. They are not listed."
        )
    st.caption(" ".join(notes))
    table = st.expander("Every word, with its training posts", key="evidence_words", on_change="rerun")
    if table.open:
        names = {"share": "Share", "positive": "Posts labelled yes", "negative": "Posts labelled no"}
        words = evidence.words.rename(index=term_title, columns=names).rename_axis("Word")
        table.dataframe(words, column_config={"Share": st.column_config.NumberColumn(format="%+.4f")})


def _show_training_posts(run: Run, evidence: Evidence) -> None:
    st.subheader("The training posts behind it", anchor=False)
    st.caption(
        f"The {len(evidence.posts):,} most strongly joined, of the {evidence.reaching:,} labelled training "
        "posts that share a word with this one. A post ranks high when it supplies much of a word with a "
        "large share. The order is a guide to reading, and no exact share."
    )
    named = evidence.paths.groupby("row").head(_NAMED_WORDS).astype({"word": object})
    through = named.groupby("row")["word"].agg(lambda words: ", ".join(map(term_title, words)))
    notes = [f"Post {rank}, through: {through.loc[row]}" for rank, row in enumerate(evidence.posts.index, 1)]
    pattern = words_pattern(named["word"].unique())
    show_posts(evidence.posts.assign(note=notes), "evidence_posts", pattern, corpus=run.corpus, run=run)
