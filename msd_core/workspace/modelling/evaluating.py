"""Measure a run, on its own corpus or another."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.evaluation.bootstrap import Interval, intervals
from msd_core.evaluation.decision import flag
from msd_core.evaluation.metrics import Metrics
from msd_core.evaluation.predictions import (
    abstained,
    abstention_kinds,
    measure_scores,
    measure_strictly,
    raw_probability,
)
from msd_core.models.progress import Listener
from msd_core.schema import LABEL, SPLITS, TEST, VALIDATION
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.runs import load_scores, scores_folder
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.predictions import in_split, rule_at, trained_on
from msd_core.workspace.modelling.scoring import score_stored

ALL = "all"


@dataclass(frozen=True)
class Evaluation:
    metrics: Metrics
    intervals: dict[str, Interval | None]
    factors: dict[str, Metrics]
    left_out: int  # Posts of the split that the run trained on.
    tuned_on: int  # Posts measured that were among its validation posts.
    # `metrics` leaves out the posts on which the run abstained, and `strict` counts them as errors.
    abstentions: dict[str, int] = field(default_factory=dict)
    strict: Metrics | None = None
    not_scored: int = 0  # Posts of the split that the run was never asked about.

    @property
    def abstained(self) -> int:
        return sum(self.abstentions.values())

    def as_dict(self) -> dict[str, Any]:
        factors = {name: metrics.model_dump() for name, metrics in self.factors.items()}
        return self.metrics.model_dump() | {
            "intervals": self.intervals,
            "factors": factors,
            "left_out": self.left_out,
            "tuned_on": self.tuned_on,
            "abstained": self.abstained,
            "abstentions": self.abstentions,
            "abstentions_as_errors": (self.strict or self.metrics).model_dump(),
            "not_scored": self.not_scored,
        }


def of_split(posts: pd.DataFrame, split: str) -> pd.Series:
    """Which of `posts` are in a split, or in `ALL`."""
    if split not in (*SPLITS, ALL):
        raise UserError(f"There is no split named '{split}'. Choose from: {', '.join((*SPLITS, ALL))}.")
    return (posts["split"] == split) | (split == ALL)


def summarise_abstentions(abstentions: dict[str, int]) -> str:
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in abstentions.items())
    return f"{counted(sum(abstentions.values()), 'abstention')} ({kinds})"


def evaluate(
    workspace: Workspace,
    run: Run,
    corpus: Corpus | None = None,
    split: str = TEST,
    lambda_: float | None = None,
    listener: Listener | None = None,
) -> Evaluation:
    """The metrics on a split's labelled posts, or on "all", leaving out any post that the run trained on."""
    rule, corpus = rule_at(run, lambda_), corpus or run.corpus
    posts = load_posts(corpus)
    if posts[LABEL].isna().all():
        raise UserError(f"The corpus '{corpus.name}' has no labels to measure against. Use `msd predict`.")
    posts = posts[posts[LABEL].notna() & of_split(posts, split)]
    seen = trained_on(run, posts)
    posts = posts[~seen]

    folder = scores_folder(workspace, run, corpus)
    posts = posts.join(load_scores(folder) if folder else score_stored(run, corpus, posts, listener))
    factors = [factor for factor in run.targets[1:] if factor in posts]
    judged, silent = posts[posts["p_text"].notna()], posts[abstained(posts)]
    return Evaluation(
        metrics=measure_scores(posts, rule),
        intervals=intervals(
            judged[LABEL], flag(raw_probability(judged, rule.lambda_), rule.threshold), judged["group"]
        ),
        factors={factor: measure_scores(posts, rule, factor) for factor in factors},
        left_out=int(seen.sum()),
        tuned_on=0 if rule.bare else int(in_split(run, judged, VALIDATION).sum()),
        abstentions=abstention_kinds(posts),
        strict=measure_strictly(posts, rule) if len(silent) else None,
        not_scored=len(posts) - len(judged) - len(silent),
    )
