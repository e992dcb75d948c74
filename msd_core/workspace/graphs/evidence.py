"""Why a graph run's graph branch scores a post as it does."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from msd_core.corpus.text import prepare_text
from msd_core.errors import UserError
from msd_core.explain.graph_evidence import GraphShares, Paths, split_logit
from msd_core.graph.links import LINK_COLUMNS
from msd_core.schema import LABEL, TRAIN
from msd_core.store.corpora import load_posts
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import check_text, visible
from msd_core.workspace.graphs.building import graph_posts, graph_source
from msd_core.workspace.modelling.loading import using_model

_MOST_POSTS = 30
# Any two posts share "the". A path is worth naming from this part of its post's strongest one.
_TELLING = 0.15


@dataclass(frozen=True)
class Evidence:
    """The labelled training posts that reach a post through its words, for one target."""

    words: pd.DataFrame  # By word, largest first: `share`, and its `positive` and `negative` training posts.
    posts: pd.DataFrame  # The most strongly joined, strongest first.
    paths: pd.DataFrame  # Their telling ones, as `Paths.through` gives them, strongest first.
    reaching: int  # How many there are in all.
    in_graph: bool  # Whether the graph holds this very text, which then reaches itself too.


def word_shares(run: Run, post: pd.DataFrame) -> GraphShares:
    """`post` is one row with `text`: a stored post under its row, or a typed one. Nothing is kept."""
    if not run.has_graph:
        raise UserError(f"The run '{run.name}' has no graph branch. Choose a run with a GCN or GAT head.")
    post = _as_scored(run, post)
    with using_model(run) as classifier:
        return split_logit(classifier, post)


def graph_evidence(
    workspace: Workspace, run: Run, post: pd.DataFrame, shares: GraphShares, target: str = LABEL
) -> Evidence:
    """`shares` is what `word_shares` gave for this run and post."""
    text = _as_scored(run, post)["text"].iloc[0]
    check_text(workspace, text)
    members, paths = _paths(run)
    itself = members["text"] == text
    labelled = visible(workspace, members[(members["split"] == TRAIN) & members[target].notna() & ~itself])

    ranked = shares.ranked(target)
    found = paths.through(ranked)
    found = found[found["row"].isin(labelled.index)]
    positive = labelled[target].astype(bool).loc[found["row"]].to_numpy()
    counts = {
        name: found.loc[chosen, "word"].value_counts(sort=False).to_numpy()
        for name, chosen in (("positive", positive), ("negative", ~positive))
    }
    strengths = found.groupby("row")["strength"].sum()
    strongest = strengths.nlargest(_MOST_POSTS).index
    theirs = found[found["row"].isin(strongest)].sort_values("strength", ascending=False, kind="stable")
    best = theirs.groupby("row")["strength"].transform("max")
    return Evidence(
        words=ranked.to_frame("share").assign(**counts),
        posts=labelled.loc[strongest],
        paths=theirs[theirs["strength"] >= _TELLING * best],
        reaching=len(strengths),
        in_graph=bool(itself.any()),
    )


def _as_scored(run: Run, post: pd.DataFrame) -> pd.DataFrame:
    """What the model reads of the post: a stored one brings its thread and author, a new one is prepared."""
    if len(post) != 1:
        raise UserError("Graph evidence is for one post at a time. Pass a frame of one row.")
    own, text = load_posts(run.corpus), post["text"].iloc[0]
    has_links = any(column in post for column in LINK_COLUMNS)
    if not has_links and own["text"].get(post.index[0]) == text:
        return own.loc[post.index]
    return post.assign(text=prepare_text(text, run.corpus.report.redacted))


@lru_cache(maxsize=2)
def _paths(run: Run) -> tuple[pd.DataFrame, Paths]:
    members = graph_posts(graph_source(run.corpus, run))
    classifier: Any
    with using_model(run) as classifier:
        branch = classifier.graph
    # The vocabulary is frozen and needs no lock, so nobody's scoring waits on this.
    weights = branch.head.post_weights(branch.attach(members))
    return members, Paths.of(weights, branch.vocabulary.words, members.index)
