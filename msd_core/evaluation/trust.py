"""What a run's errors mean in counts of posts, and the cut-off that bounds its misses."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtr, betaincinv

from msd_core.evaluation.proportions import binomial_interval

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Outcomes:
    """What became of labelled posts. One with no answer is neither found nor missed."""

    found: int
    missed: int
    stress_unanswered: int
    false_alarms: int
    left_alone: int
    others_unanswered: int

    @property
    def stress(self) -> int:
        return self.found + self.missed + self.stress_unanswered

    @property
    def others(self) -> int:
        return self.false_alarms + self.left_alone + self.others_unanswered

    @property
    def posts(self) -> int:
        return self.stress + self.others

    @property
    def missed_share(self) -> Estimate | None:
        if not self.stress:
            return None
        return Estimate(self.missed / self.stress, *binomial_interval(self.missed, self.stress))

    def right_share(self, prevalence: float | None = None) -> Estimate | None:
        """The share of flags that are right, where `prevalence` of posts show stress (by default, as here).

        With one, by Bayes's rule, and the interval carries both rates' Jeffreys posteriors through it.
        """
        if not (self.stress and self.others and self.found + self.false_alarms):
            return None
        if prevalence is None:
            flags = self.found + self.false_alarms
            return Estimate(self.found / flags, *binomial_interval(self.found, flags))
        quantiles = (np.arange(100) + 0.5) / 100
        recalls = betaincinv(self.found + 0.5, self.stress - self.found + 0.5, quantiles)[:, None]
        alarms = betaincinv(self.false_alarms + 0.5, self.others - self.false_alarms + 0.5, quantiles)
        odds = prevalence / (1 - prevalence)
        low, high = np.quantile(odds * recalls / (odds * recalls + alarms), [0.025, 0.975])
        right, wrong = odds * self.found / self.stress, self.false_alarms / self.others
        value = right / (right + wrong)
        return Estimate(value, min(float(low), value), max(float(high), value))


def count_outcomes(labels: pd.Series, flagged: pd.Series) -> Outcomes:
    answers = flagged.astype("Int8").fillna(-1)
    return Outcomes(
        *(int(((labels == label) & (answers == answer)).sum()) for label in (1, 0) for answer in (1, 0, -1))
    )


def posts_needed(miss_rate: float) -> int:
    """The fewest stress posts with which even a clean record can vouch for `miss_rate`."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(1 - miss_rate))


def cutoff_for_misses(stress_scores: ArrayLike, miss_rate: float) -> float | None:
    """The highest cut-off that misses at most `miss_rate` of stress posts, with 95% confidence.

    A cut-off at the (k+1)th lowest of n scores misses more than that only if at most k of them fell among
    the lowest `miss_rate` of all stress posts, which is a binomial tail. None if even k = 0 is too likely.
    """
    scores = np.sort(np.asarray(stress_scores, dtype=float))
    allowed = int((bdtr(np.arange(len(scores)), len(scores), miss_rate) <= 1 - CONFIDENCE).sum())
    return float(scores[allowed - 1]) if allowed else None
