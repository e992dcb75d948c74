"""Set runs against each other, on the same posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from msd_core.evaluation.bootstrap import Interval, intervals, paired_differences, percentile_interval
from msd_core.evaluation.metrics import Metrics, count_cells, rates
from msd_core.schema import LABEL


@dataclass(frozen=True)
class Difference:
    """One run's stress-class F1 minus another's, with its 95% interval."""

    value: float
    interval: Interval

    @property
    def is_clear(self) -> bool:
        low, high = self.interval
        return low > 0 or high < 0


@dataclass(frozen=True)
class Showing:
    """How one run does on the posts of a comparison."""

    metrics: Metrics
    intervals: dict[str, Interval | None]
    difference: Difference | None  # Against the first run.

    def figures(self) -> dict[str, float | None]:
        """As the cells of one row."""
        figures = self.metrics.model_dump(exclude={"confusion"}) | self.metrics.confusion.model_dump()
        bounds = {name: self.intervals.get(name) for name in ("precision", "recall", "f1")}
        if self.difference:
            figures["f1_difference"] = self.difference.value
            bounds["f1_difference"] = self.difference.interval
        for name, interval in bounds.items():
            figures[f"{name}_low"], figures[f"{name}_high"] = interval or (None, None)
        return figures


def showing(metrics: Metrics, predictions: pd.DataFrame, first: pd.DataFrame | None) -> Showing:
    """`first` has the first run's predictions for at least these posts. No answer counts as a wrong one."""
    labels, groups = predictions[LABEL], predictions["group"]

    def flags(frame: pd.DataFrame) -> pd.Series:
        return frame["flagged"].loc[labels.index].fillna(1 - labels)

    difference = None if first is None else f1_difference(labels, flags(predictions), flags(first), groups)
    return Showing(metrics, intervals(labels, flags(predictions), groups), difference)


def f1_difference(
    labels: ArrayLike, flagged: ArrayLike, reference: ArrayLike, groups: ArrayLike
) -> Difference | None:
    """Paired: both runs are measured on each resample. None where either F1 is undefined."""
    ours, theirs = (rates(count_cells(labels, flags))["f1"] for flags in (flagged, reference))
    interval = percentile_interval(paired_differences(labels, [flagged], [reference], groups)["f1"])
    return None if interval is None else Difference(float(ours - theirs), interval)


def disagree(flags: Sequence[ArrayLike]) -> NDArray[np.bool_]:
    """Which posts some runs flag and others do not."""
    table = np.array([np.asarray(flagged, dtype=bool) for flagged in flags])
    return np.asarray(table.any(axis=0) & ~table.all(axis=0))
