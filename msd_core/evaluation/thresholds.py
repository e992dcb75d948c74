"""How recall, precision and false alarms move with the threshold.

scikit-learn draws the same curves, but importing it would hold up the page for a second.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from msd_core.evaluation.decision import Floats

# More points than a chart has pixels only slow the page.
MOST_POINTS = 500


@dataclass(frozen=True)
class ThresholdCurves:
    roc: Floats  # Rows of (false-alarm rate, recall).
    precision_recall: Floats  # Rows of (recall, precision).
    average_precision: float


def threshold_curves(labels: ArrayLike, probabilities: ArrayLike) -> ThresholdCurves | None:
    """None unless both kinds of post are there."""
    truth = np.asarray(labels, dtype=bool)
    if truth.all() or not truth.any():
        return None
    # Posts with one probability are flagged together, the likeliest first.
    _, step = np.unique(-np.asarray(probabilities, dtype=float), return_inverse=True)
    found, flagged = np.bincount(step, truth).cumsum(), np.bincount(step).cumsum()
    recall, precision = found / truth.sum(), found / flagged
    false_alarms = (flagged - found) / (~truth).sum()
    return ThresholdCurves(
        roc=_thinned(np.vstack([[0, 0], np.column_stack([false_alarms, recall])])),
        precision_recall=_thinned(np.column_stack([recall, precision])),
        average_precision=float(np.diff(recall, prepend=0) @ precision),
    )


def _thinned(points: Floats) -> Floats:
    return points[np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)]
