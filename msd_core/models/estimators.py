"""Fit the scikit-learn estimator behind each baseline."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import sklearn  # It loads each part on first use.

from msd_core.errors import UserError
from msd_core.models.interface import Blueprint, Floats
from msd_core.models.lines import MARGIN_SCALE, Line

_ESTIMATORS: dict[str, Callable[[], Any]] = {
    "naive-bayes": lambda: sklearn.naive_bayes.MultinomialNB(),
    "logreg": lambda: sklearn.linear_model.LogisticRegression(max_iter=1000),
    "svm": lambda: sklearn.svm.SVC(C=1.0, kernel="rbf"),
    "random-forest": lambda: sklearn.ensemble.RandomForestClassifier(n_estimators=100),
    "adaboost": lambda: sklearn.ensemble.AdaBoostClassifier(n_estimators=50),
    "mlp": lambda: sklearn.neural_network.MLPClassifier(hidden_layer_sizes=(100,)),
}


def fit_estimator(blueprint: Blueprint, features: Any, labels: Any, weights: Floats) -> Any:
    estimator = _ESTIMATORS[blueprint.model]()
    settings = dict(blueprint.recipe.tfidf.estimator)
    if blueprint.model == "svm" and settings.get("kernel") == "linear":
        # This solver's time does not grow with the square of the posts. The tolerance is LIBLINEAR's own.
        estimator = sklearn.svm.LinearSVC(dual=True, tol=0.1)
        del settings["kernel"]
    if "random_state" in estimator.get_params():
        settings["random_state"] = blueprint.seed
    try:
        # Stopping before convergence, or a batch larger than the corpus, is as the recipe intends.
        with warnings.catch_warnings(category=UserWarning, action="ignore"), np.errstate(all="ignore"):
            fitted = as_line(estimator.set_params(**settings).fit(features, labels, sample_weight=weights))
    except ValueError as error:
        raise UserError(f"{blueprint.model} cannot be fitted with this recipe: {error}") from None
    if isinstance(fitted, Line) and not np.isfinite(np.append(fitted.slopes, fitted.intercept)).all():
        raise UserError(
            f"{blueprint.model} gets infinite weights with this recipe. Smooth or penalise it more."
        )
    return fitted


def as_line(estimator: Any) -> Any:
    """The `Line` that it equals, or the estimator itself if there is none."""
    match type(estimator).__name__:
        case "LogisticRegression":
            return Line(estimator.coef_[0], np.ravel(estimator.intercept_)[0])
        case "LinearSVC":
            return Line(MARGIN_SCALE * estimator.coef_[0], MARGIN_SCALE * np.ravel(estimator.intercept_)[0])
        case "MultinomialNB":
            return Line(
                np.diff(estimator.feature_log_prob_, axis=0)[0], np.diff(estimator.class_log_prior_)[0]
            )
    return estimator
