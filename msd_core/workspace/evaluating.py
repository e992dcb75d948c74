"""Measure a run, on its own corpus or another."""

from dataclasses import dataclass
from typing import Any

from msd_core.errors import UserError
from msd_core.evaluation.bootstrap import Interval, intervals
from msd_core.evaluation.decision import flag
from msd_core.evaluation.metrics import Metrics
from msd_core.evaluation.predictions import measure_scores, raw_probability
from msd_core.models.progress import Listener
from msd_core.schema import LABEL, SPLITS, TEST, TRAIN, VALIDATION
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.runs import load_scores, scores_folder
from msd_core.store.workspace import Workspace
from msd_core.workspace.predictions import in_split, rule_at
from msd_core.workspace.scoring import score_stored

ALL = "all"


@dataclass(frozen=True)
class Evaluation:
    metrics: Metrics
    intervals: dict[str, Interval | None]
    factors: dict[str, Metrics]
    left_out: int  # Posts of the split that the run trained on.
    tuned_on: int  # Posts measured that were among its validation posts.

    def as_dict(self) -> dict[str, Any]:
        factors = {name: metrics.model_dump() for name, metrics in self.factors.items()}
        return self.metrics.model_dump() | {
            "intervals": self.intervals,
            "factors": factors,
            "left_out": self.left_out,
            "tuned_on": self.tuned_on,
        }


def evaluate(
    workspace: Workspace,
    run: Run,
    corpus: Corpus | None = None,
    split: str = TEST,
    lambda_: float | None = None,
    listener: Listener | None = None,
) -> Evaluation:
    """The metrics on a split's labelled posts, or on "all", leaving out any post that the run trained on."""
    if split not in (*SPLITS, ALL):
        raise UserError(f"There is no split named '{split}'. Choose from: {', '.join((*SPLITS, ALL))}.")
    rule, corpus = rule_at(run, lambda_), corpus or run.corpus
    posts = load_posts(corpus)
    if posts[LABEL].isna().all():
        raise UserError(f"The corpus '{corpus.name}' has no labels to measure against. Use `msd predict`.")
    posts = posts[posts[LABEL].notna() & ((posts["split"] == split) | (split == ALL))]
    seen = in_split(run, posts, TRAIN)
    posts = posts[~seen]

    folder = scores_folder(workspace, run, corpus)
    posts = posts.join(load_scores(folder) if folder else score_stored(run, corpus, posts, listener))
    factors = [factor for factor in run.facts.blueprint.targets[1:] if factor in posts]
    return Evaluation(
        metrics=measure_scores(posts, rule),
        intervals=intervals(
            posts[LABEL], flag(raw_probability(posts, rule.lambda_), rule.threshold), posts["group"]
        ),
        factors={factor: measure_scores(posts, rule, factor) for factor in factors},
        left_out=int(seen.sum()),
        tuned_on=int(in_split(run, posts, VALIDATION).sum()),
    )
