"""Which posts to code, and in what order. Each function gives rows, the first to code first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from msd_core.errors import UserError
from msd_core.graph.words import words
from msd_core.schema import LABEL, TEST, TRAIN, VALIDATION

FOLDS = 5


def is_held_out(posts: pd.DataFrame) -> pd.Series:
    return posts["split"].isin([VALIDATION, TEST])


def judged(predictions: pd.DataFrame) -> pd.DataFrame:
    """The labelled posts that a run answered and did not train on, with whether it was `right`."""
    unseen = predictions.filter([LABEL, "flagged", "split", "text_key"])[~predictions["trained_on"]].dropna()
    return unseen.assign(right=(unseen["flagged"] == unseen[LABEL]).astype(bool))


def errors(predictions: pd.DataFrame, label: int | None = None) -> pd.Index:
    """A run's errors on held-out posts, or those with one gold label.

    They are shuffled, so that the first fifty are a fair sample and the counts hold for the rest.
    """
    posts = judged(predictions)
    wrong = posts[is_held_out(posts) & ~posts["right"]]
    return shuffled((wrong if label is None else wrong[wrong[LABEL] == label]).index)


def errors_of_all(shown: pd.DataFrame, others: Sequence[pd.DataFrame]) -> pd.Index:
    """The errors of `shown` that no other run got right, and that at least one other got wrong too."""
    rows = errors(shown)
    answers = pd.DataFrame({n: judged(other)["right"] for n, other in enumerate(others)}).reindex(rows)
    return rows[answers.eq(False).any(axis="columns") & ~answers.eq(True).any(axis="columns")]


def uncertain(predictions: pd.DataFrame, threshold: float) -> pd.Index:
    """Unlabelled posts, the nearest to the run's threshold first, less those that could not join train."""
    posts = predictions[predictions[LABEL].isna() & ~touches(predictions, is_held_out(predictions))]
    return (posts["raw_probability"] - threshold).abs().dropna().sort_values(kind="stable").index


def label_errors(posts: pd.DataFrame) -> pd.Index:
    """Training posts whose label a model that never saw them, or their group, rejects. The firmest first."""
    # scikit-learn is slow to import, and most pages that import this module never get here.
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold

    train = posts[(posts["split"] == TRAIN) & posts[LABEL].notna()]
    labels, too_few = train[LABEL].to_numpy(dtype=int), "There are too few training posts to cross-validate."
    if (train.groupby(LABEL)["group"].nunique().reindex([0, 1], fill_value=0) < FOLDS).any():
        raise UserError(f"{too_few} Label more posts of each class.")
    features = TfidfVectorizer(analyzer=words, sublinear_tf=True).fit_transform(train["text"])
    doubt = np.zeros(len(train))
    for seen, unseen in GroupKFold(FOLDS).split(features, labels, train["group"]):
        if len(set(labels[seen])) == 2:
            model = LogisticRegression(C=4, class_weight="balanced", solver="liblinear", random_state=0)
            stress = model.fit(features[seen], labels[seen]).predict_proba(features[unseen])[:, 1]
            doubt[unseen] = np.abs(labels[unseen] - stress)
    ranked = pd.Series(doubt, train.index).sort_values(ascending=False, kind="stable")
    return ranked.index[ranked > 0.5]


def pair_with_controls(suspects: pd.Index, predictions: pd.DataFrame) -> dict[int, int]:
    """For each held-out suspect, another post in the same split that the run got right.

    Recoding only a model's errors can only raise its score. A suspect for which no control is left gets none.
    """
    answered = judged(predictions[~predictions["text_key"].isin(predictions.loc[suspects, "text_key"])])
    right = answered[answered["right"]].drop_duplicates("text_key")
    partners: dict[int, int] = {}
    for split in (VALIDATION, TEST):
        own = suspects[(predictions.loc[suspects, "split"] == split).to_numpy()]
        partners |= dict(zip(own, shuffled(right.index[right["split"] == split]), strict=False))
    return partners


def touches(posts: pd.DataFrame, which: pd.Series) -> pd.Series:
    """Which posts share a group or a text with any of `which`."""
    return posts["group"].isin(posts["group"][which]) | posts["text_key"].isin(posts["text_key"][which])


def shuffled(rows: pd.Index) -> pd.Index:
    return rows[np.random.default_rng(0).permutation(len(rows))]
