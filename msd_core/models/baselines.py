"""The six TF-IDF baselines of the paper's section 4.3."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC

from msd_core.corpus.word_counts import word_matrix
from msd_core.errors import UserError
from msd_core.graph.words import words
from msd_core.models.estimator_files import load_estimators, save_estimators
from msd_core.models.interface import Blueprint, Floats, Scores, TrainingData, labels_and_weights
from msd_core.models.progress import Progress, Stage

_ESTIMATORS: dict[str, Callable[[], Any]] = {
    "naive-bayes": MultinomialNB,
    "logreg": partial(LogisticRegression, max_iter=1000),
    "svm": partial(SVC, C=1.0, kernel="rbf"),
    "random-forest": partial(RandomForestClassifier, n_estimators=100),
    "adaboost": partial(AdaBoostClassifier, n_estimators=50),
    "mlp": partial(MLPClassifier, hidden_layer_sizes=(100,)),
}

_CHUNK_POSTS = 20_000
_MARGIN_SCALE = 2


class TfidfClassifier:
    """One vectoriser, and an estimator for each target."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        settings = blueprint.recipe.tfidf
        self.vectoriser = TfidfVectorizer(
            tokenizer=words,
            token_pattern=None,
            lowercase=False,
            ngram_range=(1, settings.ngrams),
            min_df=settings.min_posts,
            sublinear_tf=settings.sublinear,
        )
        self.estimators: list[Any] = []

    def fit(self, data: TrainingData, progress: Progress) -> None:
        try:
            features = self.vectoriser.fit_transform(data.train["text"])
        except ValueError:
            raise UserError("The training posts have no words in common. Label more posts.") from None
        labels, weights = labels_and_weights(data.train, self.blueprint)
        for target, (label, weight) in enumerate(zip(labels.T, weights.T, strict=True)):
            progress.report(Stage.FITTING, target / labels.shape[1])
            known = weight > 0
            self.estimators.append(self._fit_target(features[known], label[known].astype(int), weight[known]))

    def _fit_target(self, features: Any, labels: Any, weights: Floats) -> Any:
        estimator = _ESTIMATORS[self.blueprint.model]()
        settings = dict(self.blueprint.recipe.tfidf.estimator)
        if isinstance(estimator, SVC) and settings.get("kernel") == "linear":
            # This solver's time does not grow with the square of the posts. The tolerance is LIBLINEAR's own.
            estimator = LinearSVC(dual=True, tol=0.1)
            del settings["kernel"]
        if "random_state" in estimator.get_params():
            settings["random_state"] = self.blueprint.seed
        try:
            # Stopping before convergence, or a batch larger than the corpus, is as the recipe intends.
            with warnings.catch_warnings(category=UserWarning, action="ignore"):
                estimator.set_params(**settings).fit(features, labels, sample_weight=weights)
        except ValueError as error:
            raise UserError(f"{self.blueprint.model} cannot be fitted with this recipe: {error}") from None
        return _as_weights(estimator) if isinstance(estimator, LinearSVC) else estimator

    def predict(self, posts: pd.DataFrame, progress: Progress) -> Scores:
        probabilities = np.empty((len(posts), len(self.estimators)))
        for start in range(0, len(posts), _CHUNK_POSTS):
            progress.report(Stage.SCORING, start / len(posts))
            chunk = slice(start, start + _CHUNK_POSTS)
            features = self._features(posts["text"].iloc[chunk])
            for target, estimator in enumerate(self.estimators):
                probabilities[chunk, target] = _probability(estimator, features)
        return Scores(probabilities)

    def _features(self, texts: pd.Series) -> Any:
        """What the vectoriser's own `transform` gives, without its loop over every word."""
        vectoriser = self.vectoriser
        if vectoriser.ngram_range != (1, 1):
            return vectoriser.transform(texts)
        counts, found = word_matrix(texts, words)
        terms = np.array([vectoriser.vocabulary_.get(word, -1) for word in found], dtype=np.int32)
        counts = counts[:, terms >= 0]
        features = csr_matrix(
            (counts.data.astype(float), terms[terms >= 0][counts.indices], counts.indptr),
            shape=(len(texts), len(vectoriser.idf_)),
        )
        # So that a post's sums are added in one order, whichever posts are scored with it.
        features.sort_indices()
        if vectoriser.sublinear_tf:
            features.data = np.log(features.data) + 1
        features.data *= vectoriser.idf_[features.indices]
        return normalize(features, copy=False)

    def term_contributions(self, text: str, target: int) -> tuple[pd.Series, float] | None:
        """What each term of `text` adds to the log-odds, and the intercept. None for a non-linear model."""
        if (line := _line(self.estimators[target])) is None:
            return None
        slopes, intercept = line
        features = self.vectoriser.transform([text])
        columns = {
            term: self.vectoriser.vocabulary_.get(term) for term in self.vectoriser.build_analyzer()(text)
        }
        parts = dict(zip(features.indices, features.data * slopes[features.indices], strict=True))
        known = {term: parts[column] for term, column in columns.items() if column is not None}
        return pd.Series(known, dtype=float), float(intercept)

    def save(self, folder: Path) -> None:
        terms = pd.DataFrame({"term": self.vectoriser.get_feature_names_out(), "idf": self.vectoriser.idf_})
        terms.to_parquet(folder / "terms.parquet")
        save_estimators(self.estimators, folder / "estimators.skops")

    @classmethod
    def load(cls, blueprint: Blueprint, folder: Path) -> Self:
        classifier = cls(blueprint)
        terms = pd.read_parquet(folder / "terms.parquet")
        classifier.vectoriser.set_params(vocabulary=terms["term"].tolist())
        classifier.vectoriser.idf_ = terms["idf"].to_numpy()
        classifier.estimators = load_estimators(folder / "estimators.skops")
        return classifier


def _as_weights(svm: LinearSVC) -> LogisticRegression:
    """A linear SVM's squashed margin, as the logistic regression that it equals."""
    line = LogisticRegression()
    line.coef_, line.intercept_ = _MARGIN_SCALE * svm.coef_, _MARGIN_SCALE * svm.intercept_
    line.classes_, line.n_features_in_ = svm.classes_, svm.n_features_in_
    return line


def _line(estimator: Any) -> tuple[Floats, float] | None:
    """The slopes and intercept of the log-odds, where they are linear in the features."""
    if isinstance(estimator, LogisticRegression):
        return estimator.coef_[0], estimator.intercept_[0]
    if isinstance(estimator, MultinomialNB):
        return np.diff(estimator.feature_log_prob_, axis=0)[0], np.diff(estimator.class_log_prior_)[0]
    return None


def _probability(estimator: Any, features: Any) -> Floats:
    if isinstance(estimator, SVC):
        # An SVM has only a margin. Squashing it keeps the SVM's own boundary at 0.5.
        return expit(_MARGIN_SCALE * estimator.decision_function(features))
    return estimator.predict_proba(features)[:, 1]
