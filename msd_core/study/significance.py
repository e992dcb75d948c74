"""Each variant against its own backbone: across seeds as in the paper, and across test posts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # It loads `stats`, which is slow to import, on first use.

from msd_core.evaluation.bootstrap import Interval, paired_differences, percentile_interval
from msd_core.schema import LABEL
from msd_core.study.results import Results

METRICS = ("precision", "recall", "f1", "weighted_precision", "weighted_recall", "weighted_f1")
MARKS = {0.001: "⋆", 0.01: "‡", 0.05: "†"}


@dataclass(frozen=True)
class Difference:
    """A variant's metric less its backbone's, averaged over the seeds that both have."""

    seeds: int
    mean: float
    p_value: float | None  # Of the two-tailed paired t-test, after Bonferroni's correction.
    interval: Interval | None  # 95%, from the paired bootstrap over test posts.

    @property
    def mark(self) -> str:
        """The paper's mark, which only an improvement earns."""
        if self.p_value is None or self.mean <= 0:
            return ""
        return next((mark for level, mark in MARKS.items() if self.p_value < level), "")


def compare_with_backbones(results: Results) -> dict[str, dict[str, Difference]]:
    """For each variant that can be compared, the difference in each of `METRICS`."""
    # The design fixes the number of comparisons, so an unfinished study is corrected as the whole will be.
    pairs = {
        variant.name: variant.against for variant in results.design.with_role("model") if variant.against
    }
    compared = {name: _compare(results, name, backbone, len(pairs)) for name, backbone in pairs.items()}
    return {name: differences for name, differences in compared.items() if differences}


def paired_p_value(first: pd.Series, second: pd.Series, comparisons: int) -> float | None:
    """None where the test has nothing to go on: one seed, or the same difference at every seed."""
    differences = (first - second).dropna()
    if len(differences) < 2 or np.isclose(differences.std(), 0):
        return None
    return min(1.0, float(scipy.stats.ttest_rel(first, second, nan_policy="omit").pvalue) * comparisons)


def _compare(results: Results, name: str, backbone: str, comparisons: int) -> dict[str, Difference]:
    own, other = results.flags(name), results.flags(backbone)
    seeds = sorted(own.keys() & other.keys())
    if not seeds:
        return {}
    flags, references = [own[seed] for seed in seeds], [other[seed] for seed in seeds]
    resampled = paired_differences(results.test[LABEL], flags, references, results.test["group"])
    differences = {}
    for metric in METRICS:
        first, second = results.of(name).loc[seeds, metric], results.of(backbone).loc[seeds, metric]
        differences[metric] = Difference(
            seeds=len(seeds),
            mean=float((first - second).mean()),
            p_value=paired_p_value(first, second, comparisons),
            interval=percentile_interval(resampled[metric]),
        )
    return differences
