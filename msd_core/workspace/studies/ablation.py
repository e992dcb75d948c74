"""What studies have found about retraining a run's model at other values of λ."""

import pandas as pd

from msd_core.evaluation.predictions import Rule, measure_scores
from msd_core.store.corpora import load_posts
from msd_core.store.records import Run
from msd_core.store.runs import load_scores
from msd_core.store.studies import all_cells
from msd_core.store.workspace import Workspace
from msd_core.study.design import retrained_at


def retrained_lambdas(workspace: Workspace, run: Run, split: str) -> list[tuple[float, float, float | None]]:
    """(λ, mean F1, its standard deviation over seeds) at the run's threshold. Often empty."""
    if run.blueprint is None:
        return []
    posts = load_posts(run.corpus)
    posts = posts[posts["split"] == split]
    found: dict[float, list[float | None]] = {}
    for cell in all_cells(workspace, run.corpus).values():
        blueprint, lambda_ = cell.facts.blueprint, cell.facts.rule.lambda_
        own = run.blueprint.model_copy(update={"seed": blueprint.seed})
        if lambda_ is not None and retrained_at(own, lambda_).key() == blueprint.key():
            rule = Rule(threshold=run.facts.rule.threshold, lambda_=lambda_)
            found.setdefault(lambda_, []).append(
                measure_scores(posts.join(load_scores(cell.folder)), rule).f1
            )
    f1 = {lambda_: pd.Series(values, dtype=float).dropna() for lambda_, values in sorted(found.items())}
    return [
        (lambda_, float(values.mean()), float(values.std()) if len(values) > 1 else None)
        for lambda_, values in f1.items()
        if len(values)
    ]
