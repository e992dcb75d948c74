"""Intervals, from resampling whole groups: posts that share a text, thread or author are not independent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from msd_core.evaluation.metrics import cells, rates

RESAMPLES = 2000

Interval = tuple[float, float]


def resampled_counts(labels: ArrayLike, flags: Sequence[ArrayLike], groups: ArrayLike) -> NDArray[Any]:
    """Resamples × runs × `CELLS` counts. Every run in `flags` sees the same resamples, so they pair up."""
    group_of, found = pd.factorize(np.asarray(groups))
    if not len(found):
        return np.zeros((RESAMPLES, len(flags), 4))
    by_group = np.hstack(
        [
            np.bincount(4 * group_of + cells(labels, flagged), minlength=4 * len(found)).reshape(-1, 4)
            for flagged in flags
        ]
    )
    # Groups with the same counts are interchangeable, so one multinomial draw stands for a whole resample.
    # np.unique finds them too, but is many times slower over rows.
    by_group = by_group[np.lexsort(by_group.T[::-1])]
    starts = np.flatnonzero(np.diff(by_group, axis=0, prepend=-1).any(axis=1))
    kinds, frequency = by_group[starts], np.diff(starts, append=len(found))
    draws = np.random.default_rng(0).multinomial(len(found), frequency / len(found), RESAMPLES)
    return (draws.astype(float) @ kinds).reshape(RESAMPLES, len(flags), 4)


def intervals(labels: ArrayLike, flagged: ArrayLike, groups: ArrayLike) -> dict[str, Interval | None]:
    """The 95% interval of each metric in `rates`."""
    counts = resampled_counts(labels, [flagged], groups)[:, 0]
    return {name: percentile_interval(values) for name, values in rates(counts).items()}


def paired_differences(
    labels: ArrayLike, flags: Sequence[ArrayLike], references: Sequence[ArrayLike], groups: ArrayLike
) -> dict[str, NDArray[Any]]:
    """Each metric of `flags` less that of `references`, on each resample, averaged over the pairs."""
    resampled = rates(resampled_counts(labels, [*flags, *references], groups))
    return {
        name: (values[:, : len(flags)] - values[:, len(flags) :]).mean(axis=1)
        for name, values in resampled.items()
    }


def mean_interval(values: ArrayLike, groups: ArrayLike) -> Interval | None:
    """The 95% interval of the mean of a few hundred values at most. None unless they span two groups."""
    group_of, found = pd.factorize(np.asarray(groups))
    if len(found) < 2:
        return None
    totals, sizes = np.bincount(group_of, np.asarray(values, dtype=float)), np.bincount(group_of)
    draws = np.random.default_rng(0).integers(len(found), size=(RESAMPLES, len(found)))
    return percentile_interval(totals[draws].sum(axis=1) / sizes[draws].sum(axis=1))


def percentile_interval(values: NDArray[Any]) -> Interval | None:
    defined = values[~np.isnan(values)]
    if not len(defined):
        return None
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)
