"""How the metrics move with λ and with the threshold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from msd_core.evaluation.decision import Floats, flag, mix
from msd_core.evaluation.metrics import cells, rates

# The slider's stops.
LAMBDAS = np.arange(101) / 100
# More points than a chart has pixels only slow the page.
MOST_POINTS = 500


@dataclass(frozen=True)
class ThresholdCurves:
    roc: Floats  # Rows of (false-alarm rate, recall).
    precision_recall: Floats  # Rows of (recall, precision).
    average_precision: float


def f1_against_lambda(labels: ArrayLike, p_text: Floats, p_graph: Floats, threshold: float) -> pd.Series:
    """The stress-class F1 at each of `LAMBDAS`; NaN where it is undefined."""
    truth = np.asarray(labels, dtype=int)
    counts = [
        np.bincount(cells(truth, flag(mix(p_text, p_graph, lambda_), threshold)), minlength=4)
        for lambda_ in LAMBDAS
    ]
    return pd.Series(rates(np.array(counts))["f1"], index=LAMBDAS)


def threshold_curves(labels: ArrayLike, probabilities: ArrayLike) -> ThresholdCurves | None:
    """None unless both kinds of post are there."""
    truth = np.asarray(labels, dtype=bool)
    if truth.all() or not truth.any():
        return None
    false_alarm_rate, found, _ = roc_curve(truth, probabilities)
    precision, recall, _ = precision_recall_curve(truth, probabilities, drop_intermediate=True)
    # The last point, precision 1 at recall 0, is a convention that no threshold gives.
    return ThresholdCurves(
        roc=_thinned(np.column_stack([false_alarm_rate, found])),
        precision_recall=_thinned(np.column_stack([recall, precision])[-2::-1]),
        average_precision=float(average_precision_score(truth, probabilities)),
    )


def _thinned(points: Floats) -> Floats:
    return points[np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)]
