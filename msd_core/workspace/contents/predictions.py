"""A run's stored predictions for a corpus. Nothing here loads a model."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from msd_core.errors import UserError
from msd_core.evaluation.predictions import Rule, abstention_kinds, column, decide
from msd_core.schema import NOT_SCORED, OK, SPLITS, TRAIN, VALIDATION
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, PromptedFacts, Run
from msd_core.store.runs import load_scores, scores_folder
from msd_core.store.workspace import Workspace


def has_scored(workspace: Workspace, run: Run, corpus: Corpus) -> bool:
    return scores_folder(workspace, run, corpus) is not None


def load_predictions(workspace: Workspace, run: Run, corpus: Corpus | None = None) -> pd.DataFrame:
    """Every post of `corpus`, by default the run's own, with the columns that `with_predictions` adds."""
    corpus = corpus or run.corpus
    folder = scores_folder(workspace, run, corpus)
    if folder is None:
        raise UserError(f"The run '{run.name}' has not scored the corpus '{corpus.name}' yet.")
    return _stored(folder, run, corpus).copy(deep=False)


def with_predictions(
    posts: pd.DataFrame, scores: pd.DataFrame, run: Run, lambda_: float | None = None
) -> pd.DataFrame:
    """`posts` with their scores, `status`, `trained_on`, and what `evaluation.predictions.decide` gives."""
    status = posts.get("status", pd.Series(OK, posts.index, dtype="str"))
    answered = scores.get("status", pd.Series(OK, scores.index, dtype="str"))
    status = status.where(status != OK, answered.reindex(posts.index, fill_value=NOT_SCORED))
    scores = scores.drop(columns=["status", "shot_rows"], errors="ignore").reindex(posts.index)
    own = load_posts(run.corpus)
    validation = own[own["split"] == VALIDATION].join(load_scores(run.folder))
    decided = decide(scores, rule_at(run, lambda_), validation, run.targets)
    marks = {"status": status, "trained_on": trained_on(run, posts)}
    return pd.concat([posts.assign(**marks), scores, decided], axis="columns")


def prediction_table(predictions: pd.DataFrame, run: Run) -> pd.DataFrame:
    """The columns that users get in a file. A factor's column holds its calibrated probability."""
    factors = {column("probability", factor): factor for factor in run.targets[1:]}
    branches = ["p_text", "p_graph"] if run.has_graph else []
    names = [
        "post_id",
        "status",
        "probability",
        "raw_probability",
        "flagged",
        *factors,
        *branches,
        "trained_on",
    ]
    return predictions[names].rename(columns=factors).astype({"trained_on": "int8"})


def count_abstentions(run: Run) -> dict[str, int]:
    """By kind, among the posts that the run was asked about."""
    scores = load_scores(run.folder)
    if isinstance(run.facts, PromptedFacts) and run.facts.split in SPLITS:
        scores = scores[load_posts(run.corpus)["split"].reindex(scores.index) == run.facts.split]
    return abstention_kinds(scores)


def trained_on(run: Run, posts: pd.DataFrame) -> pd.Series:
    """Which of any posts the run learnt from. For a prompted run those are its shots."""
    if run.blueprint or (run.prompt and run.prompt.nearest):
        return in_split(run, posts, TRAIN)
    rows = run.facts.shot_rows if isinstance(run.facts, PromptedFacts) else ()
    own = load_posts(run.corpus)
    return posts["text_key"].isin(own.loc[own.index.isin(rows), "text_key"])


def in_split(run: Run, posts: pd.DataFrame, split: str) -> pd.Series:
    """Which of any posts were in a split of the run's corpus, judged by their text, so that a copy counts."""
    own = load_posts(run.corpus)
    return posts["text_key"].isin(own.loc[own["split"] == split, "text_key"])


def rule_at(run: Run, lambda_: float | None) -> Rule:
    """The run's rule, with another λ if one is given."""
    if lambda_ is None:
        return run.facts.rule
    if not run.has_graph:
        raise UserError(f"The run '{run.name}' has no graph branch, so it has no λ. Leave out --lambda.")
    if not 0 <= lambda_ <= 1:
        raise UserError("λ must be between 0 and 1.")
    return Rule(threshold=run.facts.rule.threshold, lambda_=lambda_)


@lru_cache(maxsize=12)
def _stored(folder: Path, run: Run, corpus: Corpus) -> pd.DataFrame:
    return with_predictions(load_posts(corpus), load_scores(folder), run)
