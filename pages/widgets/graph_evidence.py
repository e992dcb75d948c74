"""The graph's evidence for one post: each word's share, and the training posts behind the words."""

import pandas as pd
import streamlit as st
from scipy.special import expit

from msd_core.errors import UserError
from msd_core.explain.graph_evidence import GraphShares
from msd_core.figures.graph_evidence import evidence_drawing, shares_figure
from msd_core.graph.links import term_title
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.graphs.building import words_pattern
from msd_core.workspace.graphs.evidence import Evidence, graph_evidence, word_shares
from pages.widgets.explain.choosing import target_name
from pages.widgets.network.component import show_network
from pages.widgets.notices import show_problem
from pages.widgets.posts import show_posts
from pages.widgets.wording import percent

_NAMED_WORDS = 3


def show_graph_evidence(workspace: Workspace, run: Run, post: pd.DataFrame, target: str) -> None:
    """`post` is one row with `text`, stored under its row or typed."""
    if not run.has_graph:
        st.info("This run has no graph branch. Choose one with a GCN or GAT head.", icon=":material/info:")
        return
    question = hash((run.folder, post.index[0], post["text"].iloc[0]))
    try:
        with st.spinner("Following the graph. The first post takes longer, while the model loads."):
            shares = _shares(run, post, question)
        if target not in shares.learnt:
            st.info("This run's graph did not learn that factor. Choose stress.", icon=":material/info:")
            return
        with st.spinner("Finding the training posts."):
            evidence = graph_evidence(workspace, run, post, shares, target)
    except UserError as error:
        show_problem(str(error))
        return

    name = target_name(target)
    chance = percent(expit(shares.logit[target]))
    st.write(
        f"On its own, the graph branch gives this post **{chance}** for {name}. "
        f"It counts for {run.facts.rule.lambda_:.0%} of the run's answer (λ)."
    )
    if evidence.words.empty:
        st.info("The graph holds none of this post's words, so it has no evidence.", icon=":material/info:")
    left, right = st.columns(2)
    left.plotly_chart(shares_figure(shares, target, name), config={"displaylogo": False})
    if not evidence.posts.empty:
        with right:
            drawing = evidence_drawing(evidence.words, evidence.posts, evidence.paths, target, name)
            show_network(drawing, "evidence_network", f"{question} {target}", height=440)
    _show_notes(run, evidence)
    if not evidence.posts.empty:
        _show_training_posts(run, evidence)


def _shares(run: Run, post: pd.DataFrame, question: int) -> GraphShares:
    """Kept for this session only, since the post may be a typed one."""
    if st.session_state.get("graph_shares", (None,))[0] != question:
        st.session_state["graph_shares"] = question, word_shares(run, post)
    return st.session_state["graph_shares"][1]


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
