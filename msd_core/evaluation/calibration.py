"""Platt scaling: from a model's raw score to a probability that can be taken at its word."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # It loads each part on first use, and most commands calibrate nothing.
from numpy.typing import ArrayLike

_EDGE = 1e-7
_LEAST_SLOPE = 1e-3
# Log-odds that vary less are a collapsed run's noise, which a fitted slope would magnify into certainties.
_LEAST_SPREAD = 0.005
_MOST_STEPS, _SETTLED = 100, 1e-6


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, raw: ArrayLike) -> Any:
        return scipy.special.expit(self.slope * _log_odds(raw) + self.intercept)


def fit_calibration(labels: ArrayLike, raw: ArrayLike) -> Calibration:
    """Fit on held-out posts. It never reorders posts, and with one class only it changes nothing."""
    stress, odds = np.asarray(labels, dtype=bool), _log_odds(raw)
    positives, negatives = stress.sum(), (~stress).sum()
    if not (positives and negatives):
        return Calibration()
    # Platt's softened labels keep a small, separable sample from giving certainties.
    targets = np.where(stress, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    ones = np.ones(len(odds))
    slope, intercept = _regress(np.column_stack([odds, ones]), targets, 0)
    if slope < _LEAST_SLOPE or odds.std() < _LEAST_SPREAD:
        slope, (intercept,) = _LEAST_SLOPE, _regress(ones[:, None], targets, _LEAST_SLOPE * odds)
    return Calibration(float(slope), float(intercept))


def _regress(design: Any, targets: Any, offset: Any) -> Any:
    """Logistic regression by Newton's method. scipy's optimisers are slow to import."""

    def loss(parameters: Any) -> float:
        scores = design @ parameters + offset
        return np.sum(np.logaddexp(0, scores) - targets * scores)

    parameters = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        chances = scipy.special.expit(design @ parameters + offset)
        curvature = (design.T * chances * (1 - chances)) @ design
        step, before = np.linalg.lstsq(curvature, design.T @ (chances - targets))[0], loss(parameters)
        while np.abs(step).max() > _SETTLED and loss(parameters - step) >= before:
            step /= 2
        parameters -= step
        if np.abs(step).max() <= _SETTLED:
            break
    return parameters


def _log_odds(raw: ArrayLike) -> Any:
    return scipy.special.logit(np.clip(np.asarray(raw, dtype=float), _EDGE, 1 - _EDGE))
