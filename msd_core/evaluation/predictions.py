"""From a frame of scores to predictions, and from predictions to metrics.

A *scores* frame has a row for each post, with `p_text`, and for a graph run `p_graph`. A factor's
are `p_text:FACTOR` and `p_graph:FACTOR`. They are missing for a post that was not scored.

A prompted or imported run may cover some posts only. Its frame also has `status`, which says why a post has
no score, and may have `answer` and `reason`. Where it gives bare labels, `p_text` is 1 or 0.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from msd_core.evaluation.calibration import fit_calibration
from msd_core.evaluation.decision import Floats, choose_lambda, choose_threshold, flag, mix
from msd_core.evaluation.metrics import Metrics, measure
from msd_core.schema import ABSTAINED, LABEL

FACTOR_THRESHOLD = 0.5


class Rule(BaseModel, frozen=True):
    """How a run turns its scores into a decision. The threshold applies to the raw probability."""

    threshold: float
    lambda_: float | None = None
    bare: bool = Field(default=False, exclude_if=lambda bare: not bare)  # Its scores are labels.


BARE_LABELS = Rule(threshold=0.5, bare=True)


def column(name: str, target: str) -> str:
    """The name of a target's column: the label's are bare."""
    return name if target == LABEL else f"{name}:{target}"


def raw_probability(scores: pd.DataFrame, lambda_: float | None, target: str = LABEL) -> Floats:
    p_text = scores[column("p_text", target)].to_numpy()
    return p_text if lambda_ is None else mix(p_text, scores[column("p_graph", target)].to_numpy(), lambda_)


def choose_rule(validation: pd.DataFrame, default: Rule) -> Rule:
    """The λ, then the threshold, that validation prefers. `validation` has scores, `label` and `group`."""
    labels, groups, lambda_ = validation[LABEL], validation["group"], default.lambda_
    if lambda_ is not None:
        p_text, p_graph = validation["p_text"].to_numpy(), validation["p_graph"].to_numpy()
        lambda_ = choose_lambda(labels, p_text, p_graph, groups, default.threshold, lambda_)
    threshold = choose_threshold(labels, raw_probability(validation, lambda_), groups, default.threshold)
    return Rule(threshold=threshold, lambda_=lambda_)


def decide(
    scores: pd.DataFrame, rule: Rule, validation: pd.DataFrame, targets: Sequence[str]
) -> pd.DataFrame:
    """`probability` (calibrated on `validation`), `raw_probability` and `flagged`, for each target."""
    decided = pd.DataFrame(index=scores.index)
    for target in targets:
        known = validation[validation[target].notna() & validation[column("p_text", target)].notna()]
        calibration = fit_calibration(known[target], raw_probability(known, rule.lambda_, target))
        raw = raw_probability(scores, rule.lambda_, target)
        decided[column("probability", target)] = np.nan if rule.bare else calibration(raw)
        decided[column("raw_probability", target)] = np.nan if rule.bare else raw
        flagged = pd.Series(flag(raw, _threshold(rule, target)), scores.index, dtype="Int8")
        decided[column("flagged", target)] = flagged.mask(np.isnan(raw))
    return decided


def measure_scores(posts: pd.DataFrame, rule: Rule, target: str = LABEL) -> Metrics:
    """The metrics of those `posts` that have both a score and this target's label."""
    judged = posts[posts[target].notna() & posts["p_text"].notna()]
    raw, threshold = raw_probability(judged, rule.lambda_, target), _threshold(rule, target)
    if rule.bare:
        return measure(judged[target], flag(raw, threshold))
    return measure(judged[target], flag(raw, threshold), raw, threshold, rule.lambda_)


def abstained(posts: pd.DataFrame) -> pd.Series:
    """Which posts the run was asked about, and gave no label."""
    if "status" not in posts:
        return pd.Series(False, posts.index)
    return posts["status"].str.startswith(ABSTAINED, na=False)


def abstention_kinds(posts: pd.DataFrame) -> dict[str, int]:
    """How many abstentions there are of each kind, commonest first."""
    statuses = posts.loc[abstained(posts)].get("status", ())
    return dict(Counter(status.removeprefix(f"{ABSTAINED}: ") for status in statuses).most_common())


def measure_strictly(posts: pd.DataFrame, rule: Rule) -> Metrics:
    """The metrics of labelled `posts`, with each abstention counted as the wrong answer."""
    judged = posts[posts[LABEL].notna() & (posts["p_text"].notna() | abstained(posts))]
    labels = judged[LABEL].to_numpy(dtype=int)
    flagged = flag(raw_probability(judged, rule.lambda_), rule.threshold)
    return measure(labels, np.where(abstained(judged), 1 - labels, flagged))


def _threshold(rule: Rule, target: str) -> float:
    return rule.threshold if target == LABEL else FACTOR_THRESHOLD
