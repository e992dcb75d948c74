"""Tables of posts and predictions, and the check and log entry that every export gets."""

from pathlib import Path

import pandas as pd

from msd_core.corpus.exports import posts_table
from msd_core.corpus.messages import counted
from msd_core.corpus.writing import write_table
from msd_core.errors import UserError
from msd_core.schema import LABEL
from msd_core.store.corpora import all_versions, load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.contents.judging import cannot_judge_corpus, withhold
from msd_core.workspace.contents.predictions import load_predictions, prediction_table


def export_posts(workspace: Workspace, corpus: Corpus) -> pd.DataFrame:
    """A table that imports back as the same corpus."""
    check_export(workspace, corpus, holds_text=True)
    return posts_table(visible(workspace, load_posts(corpus, metadata=True)))


def export_predictions(workspace: Workspace, run: Run, reasons: bool = False) -> pd.DataFrame:
    """The columns of `msd predict` for the run's own corpus, with labels and splits.

    It holds no text unless `reasons` adds an LLM's own words, which may quote the posts.
    """
    check_export(workspace, run.corpus, holds_text=reasons)
    judged = withhold(load_predictions(workspace, run), run, cannot_judge_corpus(run, run.corpus))
    predictions = visible(workspace, judged)
    return prediction_table(predictions, run).join(
        predictions.filter([LABEL, "split", *(["answer", "reason"] if reasons else [])])
    )


def check_export(workspace: Workspace, corpus: Corpus | None, holds_text: bool) -> None:
    """`holds_text` is for whatever may quote a post: its text, a note, or an LLM's reason."""
    require(workspace, Action.EXPORT_TEXT if holds_text else Action.READ, corpus)
    if corpus and corpus.version_id not in all_versions(workspace):
        raise UserError(
            "Posts have been withdrawn or deleted since this export was prepared. Ask for it again."
        )


def log_export(workspace: Workspace, corpus: Corpus | None, what: str, holds_text: bool) -> None:
    record(workspace, Event.EXPORT, corpus, f"{what}, {'with' if holds_text else 'without'} post text")


def save_export(
    workspace: Workspace, table: pd.DataFrame, out: Path, corpus: Corpus | None, what: str, holds_text: bool
) -> None:
    """Write a table that `what` names, such as "predictions"."""
    check_export(workspace, corpus, holds_text)
    write_table(table, out)
    log_export(workspace, corpus, f"{what} ({counted(len(table), 'row')})", holds_text)
