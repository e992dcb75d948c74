"""The labelled training posts that are worded most like a post."""

from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd

from msd_core.schema import LABEL, TRAIN
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.access.permissions import Action, require

if TYPE_CHECKING:
    from msd_core.graph.similarity import Neighbours

# Enough to leave some once blinded posts are gone.
_CANDIDATES = 50
# Below this cosine, posts share little but words such as "the".
_LEAST_SIMILARITY = 0.08


def similar_posts(workspace: Workspace, run: Run, text: str, count: int = 3) -> pd.DataFrame:
    """Nearest first, with their `similarity`. A copy of `text` itself is not among them."""
    require(workspace, Action.READ, run.corpus)
    training, index = _indexed(run.corpus)
    if index is None:
        return training
    positions, cosines = index.nearest([text], _CANDIDATES)
    nearest = training.iloc[positions[0]].assign(similarity=cosines[0])
    nearest = nearest[nearest["similarity"].between(_LEAST_SIMILARITY, 0.9999)]
    return visible(workspace, nearest).head(count)


@lru_cache(maxsize=4)
def _indexed(corpus: Corpus) -> tuple[pd.DataFrame, "Neighbours | None"]:
    # scikit-learn is slow to import, and most readers never ask.
    from msd_core.graph.similarity import Neighbours

    posts = load_posts(corpus)
    training = posts[(posts["split"] == TRAIN) & posts[LABEL].notna()].drop_duplicates("text_key")
    return training, Neighbours(training["text"].tolist()) if len(training) else None
