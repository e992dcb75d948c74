"""A corpus as one person reads it: in bands, with their own feedback, and without what they must not see."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from msd_core.evaluation.bands import at_cutoff, with_bands
from msd_core.evaluation.predictions import column
from msd_core.schema import FACTORS, LABEL
from msd_core.store.corpora import all_versions, load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import OWNER, Workspace
from msd_core.workspace.access.blinding import check_text, visible
from msd_core.workspace.access.people import acting_as
from msd_core.workspace.access.permissions import Action, may, require
from msd_core.workspace.browsing.feedback import objections, own_feedback
from msd_core.workspace.contents.judging import cannot_judge, cannot_judge_corpus, withhold
from msd_core.workspace.contents.predictions import has_scored, load_predictions, prediction_table
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.scoring import predict_typed


@dataclass(frozen=True)
class Reading:
    corpus: Corpus  # The version that is read.
    run: Run | None  # None until one has scored it.


def runs_for(workspace: Workspace, corpus: Corpus) -> list[Run]:
    """Every run: the corpus's own, then those that have scored it, and the demo's last. Newest first."""
    return sorted(
        list_runs(workspace),
        key=lambda run: (
            run.corpus.id != corpus.id,
            not has_scored(workspace, run, corpus),
            run.corpus.fictional,
        ),
    )


def start_reading(workspace: Workspace, corpus: Corpus, run: Run | None) -> Reading:
    """A run is read on its own version of its corpus, so with the labels that it was judged on."""
    if run and run.corpus.id == corpus.id:
        return Reading(run.corpus, run)
    return Reading(corpus, run if run and has_scored(workspace, run, corpus) else None)


def refreshed(workspace: Workspace, reading: Reading) -> Reading | None:
    """As it is stored now, since withdrawing a post moves its corpus and runs. None if either was deleted."""
    versions = {(corpus.id, corpus.number): corpus for corpus in all_versions(workspace).values()}
    corpus = versions.get((reading.corpus.id, reading.corpus.number))
    run = next((run for run in list_runs(workspace) if reading.run and run.id == reading.run.id), None)
    return Reading(corpus, run) if corpus and bool(run) == bool(reading.run) else None


def readable_posts(workspace: Workspace, reading: Reading, cutoff: float | None = None) -> pd.DataFrame:
    """The posts that the person may see. With a run, they have its predictions and `with_bands`' columns."""
    corpus, run = reading.corpus, reading.run
    require(workspace, Action.READ, corpus)
    if run is None:
        return visible(workspace, load_posts(corpus))
    # Everyone's bands are the same, so they are made once, as the owner.
    return visible(workspace, _banded(acting_as(workspace, OWNER), run, corpus, cutoff).copy(deep=False))


@lru_cache(maxsize=8)
def _banded(workspace: Workspace, run: Run, corpus: Corpus, cutoff: float | None) -> pd.DataFrame:
    judged = withhold(load_predictions(workspace, run, corpus), run, cannot_judge_corpus(run, corpus))
    return with_bands(at_cutoff(judged, cutoff))


def read_stored(
    workspace: Workspace, reading: Reading, row: int, cutoff: float | None = None
) -> pd.DataFrame:
    """One row of `readable_posts`, or none, without the work of judging the whole corpus."""
    corpus, run = reading.corpus, reading.run
    require(workspace, Action.READ, corpus)
    posts = load_predictions(workspace, run, corpus) if run else load_posts(corpus)
    post = visible(workspace, posts[posts.index == row])
    return with_bands(at_cutoff(withhold(post, run, cannot_judge(run, post)), cutoff)) if run else post


def read_typed(workspace: Workspace, run: Run, text: str, cutoff: float | None = None) -> pd.DataFrame:
    """One typed post, as `readable_posts` would give it. It is not stored."""
    check_text(workspace, text)
    return with_bands(at_cutoff(predict_typed(run, [text]), cutoff))


def with_feedback(workspace: Workspace, reading: Reading, posts: pd.DataFrame) -> pd.DataFrame:
    """Add the person's `agrees`, `follow_up` and `my_note`, and for a researcher `disputed`."""
    own = own_feedback(workspace, reading.corpus, reading.run)
    thinks_stress = own["thinks_stress"].reindex(posts.index)
    return posts.assign(
        # Their opinion is of the post, so it stands if a new cut-off turns the flag over.
        agrees=(thinks_stress == posts.get("flagged", pd.NA)).astype("Int8"),
        follow_up=own["follow_up"].reindex(posts.index, fill_value=False),
        my_note=own["note"].reindex(posts.index, fill_value=""),
        disputed=posts.index.isin(shared_objections(workspace, reading.corpus).index),
    )


def shared_objections(workspace: Workspace, corpus: Corpus) -> pd.DataFrame:
    """`feedback.objections` for a researcher, and nothing for anyone else."""
    allowed = may(workspace, Action.CODE, corpus)
    return objections(workspace, corpus) if allowed else pd.DataFrame(columns=["name"])


def export_table(workspace: Workspace, reading: Reading, posts: pd.DataFrame, text: bool) -> pd.DataFrame:
    """The listed posts as users get them in a file. Without `text`, nothing in it can quote a post."""
    posts = with_feedback(workspace, reading, visible(workspace, posts))
    table = posts.filter(["post_id", "text", "community", "date"])
    if run := reading.run:
        found = pd.Series("", posts.index, dtype="str")
        for factor in run.targets[1:]:
            found += posts[column("found", factor)].map({1: f"{FACTORS[factor]}; "}).fillna("").astype("str")
        # Beside a label, a factor's bare name would read as a label too.
        predicted = prediction_table(posts, run).rename(columns={f: f"probability_{f}" for f in FACTORS})
        table = table.assign(call=posts["band"].astype("str"), factors_found=found.str.removesuffix("; "))
        table = table.join(predicted.drop(columns="post_id"))
    if "date" in table:
        table["date"] = table["date"].dt.strftime("%Y-%m-%d")
    table = table.join(posts[[LABEL, "label_source", "split", "agrees"]])
    table = table.assign(follow_up=posts["follow_up"].astype("int8"), note=posts["my_note"])
    return table if text else table.drop(columns=["text", "note", "answer", "reason"], errors="ignore")
