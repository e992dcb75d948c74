"""Metrics, all derived from the four counts of a confusion matrix."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, Field

CELLS = ("tn", "fp", "fn", "tp")

TITLES = {
    "precision": "Stress precision",
    "recall": "Stress recall",
    "f1": "Stress F1",
    "weighted_f1": "Weighted F1",
    "macro_f1": "Macro F1",
    "accuracy": "Accuracy",
    "roc_auc": "ROC AUC",
}
ALWAYS_MAJORITY = "Always the commoner label"


class Confusion(BaseModel, frozen=True):
    tn: int
    fp: int
    fn: int
    tp: int


class Metrics(BaseModel, frozen=True, validate_by_name=True, serialize_by_alias=True):
    """`precision`, `recall` and `f1` are the stress class's. A metric that is undefined is None."""

    n: int
    precision: float | None
    recall: float | None
    f1: float | None
    weighted_precision: float | None
    weighted_recall: float | None
    weighted_f1: float | None
    macro_f1: float | None
    accuracy: float | None
    roc_auc: float | None
    threshold: float | None
    confusion: Confusion
    lambda_: float | None = Field(None, alias="lambda", exclude_if=lambda value: value is None)


def measure(
    labels: ArrayLike,
    flagged: ArrayLike,
    probabilities: ArrayLike | None = None,
    threshold: float | None = None,
    lambda_: float | None = None,
) -> Metrics:
    counts = count_cells(labels, flagged)
    figures = rates(counts) | {"roc_auc": np.nan if probabilities is None else roc_auc(labels, probabilities)}
    return Metrics.model_validate(
        {name: None if np.isnan(value) else float(value) for name, value in figures.items()}
        | {"n": int(counts.sum()), "threshold": threshold, "lambda": lambda_}
        | {"confusion": dict(zip(CELLS, counts.tolist(), strict=True))}
    )


def always_majority(labels: ArrayLike) -> Metrics:
    """What giving every post the commoner label would score."""
    truth = np.asarray(labels, dtype=int)
    return measure(truth, np.full(len(truth), 2 * truth.sum() > len(truth)))


def cells(labels: ArrayLike, flagged: ArrayLike) -> NDArray[np.int64]:
    """Each post's cell of the confusion matrix, as an index into `CELLS`."""
    return 2 * np.asarray(labels, dtype=np.int64) + np.asarray(flagged, dtype=np.int64)


def count_cells(labels: ArrayLike, flagged: ArrayLike) -> NDArray[np.int64]:
    return np.bincount(cells(labels, flagged), minlength=len(CELLS))


def rates(counts: NDArray[Any]) -> dict[str, Any]:
    """The metrics of counts whose last axis is `CELLS`; NaN where undefined.

    In the weighted figures a class that is never predicted counts as 0, as in the paper.
    """
    tn, fp, fn, tp = np.moveaxis(counts.astype(float), -1, 0)
    n = tn + fp + fn + tp
    with np.errstate(divide="ignore", invalid="ignore"):
        precision, other_precision = tp / (tp + fp), tn / (tn + fn)
        f1, other_f1 = 2 * tp / (2 * tp + fp + fn), 2 * tn / (2 * tn + fp + fn)

        def weighted(stress: Any, other: Any) -> Any:
            return (np.nan_to_num(stress) * (tp + fn) + np.nan_to_num(other) * (tn + fp)) / n

        return {
            "precision": precision,
            "recall": tp / (tp + fn),
            "f1": f1,
            "weighted_precision": weighted(precision, other_precision),
            "weighted_recall": (tp + tn) / n,
            "weighted_f1": weighted(f1, other_f1),
            "macro_f1": (f1 + other_f1) / 2,
            "accuracy": (tp + tn) / n,
        }


def roc_auc(labels: ArrayLike, probabilities: ArrayLike) -> float:
    """The chance that a stress post outscores another post; NaN unless both kinds are there."""
    stress = np.asarray(labels, dtype=bool)
    positives, negatives = stress.sum(), (~stress).sum()
    if not (positives and negatives):
        return np.nan
    ranks = pd.Series(np.asarray(probabilities, dtype=float)).rank().to_numpy()
    return float((ranks[stress].mean() - (positives + 1) / 2) / negatives)
