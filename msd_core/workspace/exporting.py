"""Tables of posts and predictions, ready for `corpus.writing`."""

import pandas as pd

from msd_core.corpus.exports import posts_table
from msd_core.schema import LABEL
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.predictions import load_predictions, prediction_table


def export_posts(corpus: Corpus) -> pd.DataFrame:
    """A table that imports back as the same corpus."""
    return posts_table(load_posts(corpus, metadata=True))


def export_predictions(workspace: Workspace, run: Run) -> pd.DataFrame:
    """The columns of `msd predict` for the run's own corpus, with labels and splits but no text."""
    predictions = load_predictions(workspace, run)
    return prediction_table(predictions, run).join(predictions[[LABEL, "split"]])
