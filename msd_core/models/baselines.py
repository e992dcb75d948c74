"""The six TF-IDF baselines of the paper's section 4.3.

scikit-learn and skops take a second to import, so each is imported only for work that needs it.
"""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from msd_core.models.interface import Blueprint, Floats, Scores, TrainingData, labels_and_weights
from msd_core.models.lines import MARGIN_SCALE, Line, load_lines, save_lines
from msd_core.models.progress import Progress, Stage
from msd_core.models.tfidf import Terms
from msd_core.models.vocabularies import ESTIMATORS, LINES, TERMS

_CHUNK_POSTS = 20_000


class TfidfClassifier:
    """One set of terms, and an estimator or a `Line` for each target."""

    terms: Terms

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.estimators: list[Any] = []

    def fit(self, data: TrainingData, progress: Progress) -> None:
        from msd_core.models.estimators import fit_estimator

        self.terms, features = Terms.learn(data.train["text"], self.blueprint.recipe.tfidf)
        labels, weights = labels_and_weights(data.train, self.blueprint)
        for target, (label, weight) in enumerate(zip(labels.T, weights.T, strict=True)):
            progress.report(Stage.FITTING, target / labels.shape[1])
            known = weight > 0
            self.estimators.append(
                fit_estimator(self.blueprint, features[known], label[known].astype(int), weight[known])
            )

    def predict(self, posts: pd.DataFrame, progress: Progress) -> Scores:
        probabilities = np.empty((len(posts), len(self.estimators)))
        for start in range(0, len(posts), _CHUNK_POSTS):
            progress.report(Stage.SCORING, start / len(posts))
            chunk = slice(start, start + _CHUNK_POSTS)
            features = self.terms.features(posts["text"].iloc[chunk])
            for target, estimator in enumerate(self.estimators):
                probabilities[chunk, target] = _probability(estimator, features)
        return Scores(probabilities)

    def term_contributions(self, text: str, target: int) -> tuple[pd.Series, float] | None:
        """What each term of `text` adds to the log-odds, and the intercept. None for a non-linear model."""
        if not isinstance(line := self.estimators[target], Line):
            return None
        features = self.terms.features(pd.Series([text]))
        parts = features.data * line.slopes[features.indices]
        return pd.Series(parts, self.terms.names[features.indices]), float(line.intercept)

    def save(self, folder: Path) -> None:
        self.terms.save(folder / TERMS)
        if isinstance(self.estimators[0], Line):
            save_lines(self.estimators, folder / LINES)
        else:
            from msd_core.models.estimator_files import save_estimators

            save_estimators(self.estimators, folder / ESTIMATORS)

    @classmethod
    def load(cls, blueprint: Blueprint, folder: Path) -> Self:
        classifier = cls(blueprint)
        classifier.terms = Terms.load(folder / TERMS, blueprint.recipe.tfidf)
        if (folder / LINES).exists():
            classifier.estimators = load_lines(folder / LINES)
        else:
            from msd_core.models.estimator_files import load_estimators
            from msd_core.models.estimators import as_line

            classifier.estimators = list(map(as_line, load_estimators(folder / ESTIMATORS)))
        return classifier


def _probability(estimator: Any, features: Any) -> Floats:
    if isinstance(estimator, Line):
        return expit(features @ estimator.slopes + estimator.intercept)
    if hasattr(estimator, "support_vectors_"):
        return expit(MARGIN_SCALE * estimator.decision_function(features))
    return estimator.predict_proba(features)[:, 1]
