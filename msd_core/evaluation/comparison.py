"""Set runs against each other, on the same posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from msd_core.evaluation.bootstrap import Interval, percentile_interval, resampled_counts
from msd_core.evaluation.metrics import cells, rates


@dataclass(frozen=True)
class Difference:
    """One run's stress-class F1 minus another's, with its 95% interval."""

    value: float
    interval: Interval

    @property
    def is_clear(self) -> bool:
        low, high = self.interval
        return low > 0 or high < 0


def f1_difference(
    labels: ArrayLike, flagged: ArrayLike, reference: ArrayLike, groups: ArrayLike
) -> Difference | None:
    """Paired: both runs are measured on each resample. None where either F1 is undefined."""
    counts = np.array([np.bincount(cells(labels, flags), minlength=4) for flags in (flagged, reference)])
    ours, theirs = rates(counts)["f1"]
    resampled = rates(resampled_counts(labels, [flagged, reference], groups))["f1"]
    interval = percentile_interval(resampled[:, 0] - resampled[:, 1])
    return None if interval is None else Difference(float(ours - theirs), interval)


def disagree(flags: Sequence[ArrayLike]) -> NDArray[np.bool_]:
    """Which posts some runs flag and others do not."""
    table = np.array([np.asarray(flagged, dtype=bool) for flagged in flags])
    return np.asarray(table.any(axis=0) & ~table.all(axis=0))
