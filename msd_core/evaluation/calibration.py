"""Platt scaling: from a model's raw score to a probability that can be taken at its word."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # It loads each part on first use, and most commands calibrate nothing.
from numpy.typing import ArrayLike

_EDGE = 1e-7
_LEAST_SLOPE = 1e-3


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
    design = np.column_stack([odds, np.ones(len(odds))])

    def loss(parameters: Any) -> tuple[float, Any]:
        scores = design @ parameters
        gradient = design.T @ (scipy.special.expit(scores) - targets)
        return np.sum(np.logaddexp(0, scores) - targets * scores), gradient

    bounds = [(_LEAST_SLOPE, None), (None, None)]
    slope, intercept = scipy.optimize.minimize(loss, [1.0, 0.0], jac=True, bounds=bounds).x
    return Calibration(float(slope), float(intercept))


def _log_odds(raw: ArrayLike) -> Any:
    return scipy.special.logit(np.clip(np.asarray(raw, dtype=float), _EDGE, 1 - _EDGE))
