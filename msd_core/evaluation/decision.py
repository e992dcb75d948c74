"""From a run's branches to a decision: the mix of equation 6, and the choice of λ and threshold."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from msd_core.evaluation.bootstrap import paired_differences
from msd_core.evaluation.metrics import count_cells, rates

Floats = NDArray[np.float64]

PAPER_LAMBDA = 0.2

_LAMBDAS = np.arange(21) / 20
_THRESHOLDS = np.arange(1, 50) / 50
# The best of many candidates beats the default by luck alone, so it must do so by this many standard errors.
_MARGIN = 2.0


def mix(p_text: Any, p_graph: Any, lambda_: float | Floats) -> Any:
    """λ·p_graph + (1−λ)·p_text. Written this way, λ = 0 and λ = 1 give each branch exactly."""
    return lambda_ * p_graph + (1 - lambda_) * p_text


def flag(probabilities: Any, threshold: float) -> Any:
    return probabilities >= threshold


def choose_lambda(
    labels: ArrayLike, p_text: Floats, p_graph: Floats, groups: ArrayLike, threshold: float, default: float
) -> float:
    flags = {float(value): flag(mix(p_text, p_graph, value), threshold) for value in (*_LAMBDAS, default)}
    return _choose(labels, flags, groups, default)


def choose_threshold(labels: ArrayLike, probabilities: Floats, groups: ArrayLike, default: float) -> float:
    flags = {float(value): flag(probabilities, value) for value in (*_THRESHOLDS, default)}
    return _choose(labels, flags, groups, default)


def _choose(labels: ArrayLike, flags: dict[float, Any], groups: ArrayLike, default: float) -> float:
    """The candidate with the best stress-class F1, unless these posts cannot tell it from the default."""
    f1 = {value: np.nan_to_num(rates(count_cells(labels, flagged))["f1"]) for value, flagged in flags.items()}
    best = max(f1, key=lambda value: (f1[value], -abs(value - default)))
    # F1 is undefined only on a resample with no stress post, where neither candidate can lead.
    noise = np.std(np.nan_to_num(paired_differences(labels, [flags[best]], [flags[default]], groups)["f1"]))
    return best if f1[best] - f1[default] > _MARGIN * noise else default
