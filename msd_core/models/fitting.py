"""Train one model on a corpus, and score its posts. Runs and studies both come through here."""

import hashlib
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from msd_core.errors import UserError
from msd_core.evaluation.decision import flag
from msd_core.evaluation.metrics import Metrics
from msd_core.evaluation.predictions import Rule, choose_rule, column, measure_scores, raw_probability
from msd_core.models.catalogue import MODELS, backbone_source, find_model
from msd_core.models.classifiers import classifier_type
from msd_core.models.interface import Blueprint, Classifier, Scores, TrainingData
from msd_core.models.progress import Progress
from msd_core.models.prompted.answers import TOO_LONG
from msd_core.schema import FACTORS, LABEL, METADATA_PREFIX, OK, TEST, TRAIN, VALIDATION

# All that a model may read of a post.
_INPUTS = ["text", "thread", "author"]
_LARGEST_SEED = 2**32 - 1


class Predictor(Protocol):
    """The part of a `Classifier` that a prompted model has too."""

    def predict(self, posts: pd.DataFrame, progress: Progress) -> Scores: ...


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    scores: pd.DataFrame
    rule: Rule
    collapsed: bool  # Whether it gives every held-out post the same answer.
    test: Metrics
    seconds: float


def draw_blueprint(
    model: str, backbone: str | None, recipe: str, seed: int, posts: pd.DataFrame
) -> Blueprint:
    """Settle what will be trained, refusing now whatever could not be."""
    entry = find_model(model)
    if not 0 <= seed <= _LARGEST_SEED:
        raise UserError(f"The seed must be between 0 and {_LARGEST_SEED}.")
    train = posts[posts["split"] == TRAIN]
    if train[LABEL].nunique() < 2:
        raise UserError("This corpus has no training posts of both classes. Import one with labels.")
    if not (posts["split"] == VALIDATION).any():
        raise UserError("This corpus is too small to have validation posts. Label more posts.")
    factors = [factor for factor in FACTORS if factor in train and train[factor].nunique() == 2]
    source, settings = backbone_source(entry, backbone), entry.recipe(recipe)
    if entry.has_graph and settings.graph.joint and settings.graph.train_lambda in (0, 1):
        raise UserError(
            "With graph.joint, a graph.train_lambda of 0 or 1 would leave one branch untrained. "
            "Set it between them: the paper's is 0.2."
        )
    blueprint = Blueprint(
        model=entry.name,
        backbone=source,
        recipe=settings,
        seed=seed,
        targets=(LABEL, *factors),
        local_files=_stamp(settings.encoder.vectors or source) if source else "",
    )
    _weights(train, blueprint)
    return blueprint


def fit_model(
    blueprint: Blueprint,
    posts: pd.DataFrame,
    progress: Progress,
    shared: dict[str, Any] | None = None,
    held_out_only: bool = False,
    teacher: Classifier | None = None,
) -> Fitted:
    """The model sees the labels of train and validation only. `TrainingData` explains the options."""
    started = time.monotonic()
    train, validation = posts["split"] == TRAIN, posts["split"] == VALIDATION
    labelled = posts[[*_INPUTS, *blueprint.targets]]
    data = TrainingData(
        train=labelled[train].assign(weight=_weights(posts[train], blueprint)),
        validation=labelled[validation],
        others=posts.loc[posts["split"] == TEST, _INPUTS],
        shared=shared,
        teacher=teacher,
    )
    classifier = classifier_type(blueprint)(blueprint)
    classifier.fit(data, progress)
    held_out = validation | (posts["split"] == TEST)
    scores = score_posts(classifier, blueprint.targets, posts[held_out] if held_out_only else posts, progress)
    scores = scores.reindex(posts.index)

    decision = blueprint.recipe.decision
    has_graph = MODELS[blueprint.model].has_graph
    rule = Rule(threshold=decision.threshold, lambda_=decision.lambda_ if has_graph else None)
    if decision.choose:
        rule = choose_rule(posts.loc[validation, [LABEL, "group"]].join(scores), rule)
    answers = flag(raw_probability(scores[held_out], rule.lambda_), rule.threshold)
    collapsed = bool(answers.all() or not answers.any())
    test = measure_scores(posts[posts["split"] == TEST].join(scores), rule)
    return Fitted(classifier, scores, rule, collapsed, test, time.monotonic() - started)


def score_posts(
    classifier: Predictor, targets: tuple[str, ...], posts: pd.DataFrame, progress: Progress
) -> pd.DataFrame:
    """A scores frame, as `evaluation.predictions` describes it, with the index of `posts`."""
    scores = classifier.predict(posts.filter(_INPUTS), progress)
    columns = {
        column(name, target): branch[:, number]
        for name, branch in (("p_text", scores.text), ("p_graph", scores.graph))
        if branch is not None
        for number, target in enumerate(targets)
    }
    frame = pd.DataFrame(columns, index=posts.index)
    # Only a prompted model leaves a post out, rather than cut its prompt.
    unread = frame["p_text"].isna()
    return frame.assign(status=unread.map({True: TOO_LONG, False: OK})) if unread.any() else frame


def _stamp(source: str) -> str:
    path = Path(source)
    if not path.is_absolute():
        return ""
    files = sorted(file for file in (path, *path.glob("*")) if file.is_file())
    facts = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _weights(train: pd.DataFrame, blueprint: Blueprint) -> pd.Series:
    name = blueprint.recipe.weight_column
    if not name:
        return pd.Series(1.0, train.index)
    weights = train.get(METADATA_PREFIX + name)
    if (
        weights is None
        or not pd.api.types.is_numeric_dtype(weights)
        or weights.min() < 0
        or not weights.any()
    ):
        raise UserError(f"The recipe's weight_column, '{name}', must be a column of weights from 0 up.")
    return weights.astype(float).fillna(weights.mean())
