"""How long training should take, stage by stage, on two processor cores with fast bf16."""

import pandas as pd

from msd_core.models.catalogue import BACKBONES, HEADS, MODELS, Backbone
from msd_core.models.interface import Blueprint
from msd_core.models.lessons import blend_count
from msd_core.models.progress import Stage
from msd_core.models.vocabularies import holds_posts
from msd_core.schema import SPLITS, TRAIN, VALIDATION

_CHARACTERS_PER_TOKEN = 4.4
_LOADING_SECONDS = 5.0
# Seconds for one token: through one layer of width 768; through the BiLSTM for one epoch; into a baseline.
_LAYER = 2e-5
_BILSTM = 6e-5
_KERNEL_SVM = 1.5e-5
_BASELINES = {"random-forest": 8e-6, "adaboost": 5e-6, "mlp": 2e-5}
_VECTORISING = 1e-6
_PASSED_ON = 0.2


def plan(blueprint: Blueprint, posts: pd.DataFrame) -> dict[Stage, float]:
    """The seconds of each stage of training on `posts` and then scoring them all."""
    model, recipe = MODELS[blueprint.model], blueprint.recipe
    tokens = posts["text"].str.len() / _CHARACTERS_PER_TOKEN + 2
    if model.backbone is None:
        rate = _KERNEL_SVM if holds_posts(blueprint) else _BASELINES.get(model.name, 0)
        fitting = rate * len(blueprint.targets) + _VECTORISING
        return {
            Stage.FITTING: 1.5 + fitting * tokens[posts["split"] == TRAIN].sum(),
            Stage.SCORING: _VECTORISING * tokens.sum(),
        }

    if recipe.encoder.long_posts == "cut":
        tokens = tokens.clip(upper=recipe.encoder.window)
    train, validation = (tokens[posts["split"] == split].sum() for split in (TRAIN, VALIDATION))
    backbone, forward = _backbone(blueprint), _forward(blueprint)

    tuning = recipe.tuning
    step = forward * (1 + 2.2 * (1 - tuning.frozen))
    if tuning.encoder_dropout:
        step *= 1.5
    # Each step also pays for the optimiser, about as much as 100 more tokens would cost.
    epoch = step * (train + 100 * (posts["split"] == TRAIN).sum() / (tuning.batch or len(posts)))
    joint = model.has_graph and recipe.graph.joint
    if joint:
        epoch += forward * (train + tokens[posts["split"].isin(SPLITS)].sum())
    pace = HEADS[model.head].seconds if model.head in HEADS else _BILSTM * (model.head == "bilstm")
    head = 0.0 if joint else pace * backbone.width / 768 * recipe.head.epochs * train
    read_early = train + validation if head or not tuning.epochs else 0
    stages = {
        Stage.LOADING: _LOADING_SECONDS,
        Stage.TUNING: epoch * tuning.epochs,
        Stage.READING: forward * read_early,
        Stage.FITTING: head,
        Stage.SCORING: 1 + forward * (tokens.sum() - read_early),
    }
    if blueprint.teacher:
        count, asking = int((posts["split"] == TRAIN).sum()), _forward(blueprint.teacher.blueprint)
        lessons = 1 + blend_count(count) / count
        stages[Stage.TEACHING] = asking * train * lessons
        stages[Stage.TUNING] *= lessons
        stages[Stage.FITTING] += asking * validation
        stages[Stage.SCORING] += asking * _PASSED_ON * tokens.sum()
    return stages


def _backbone(blueprint: Blueprint) -> Backbone:
    """One that is not in the catalogue is taken to be the size of the one that it replaces."""
    by_source = {backbone.source: backbone for backbone in BACKBONES.values()}
    return by_source.get(str(blueprint.backbone), BACKBONES[str(MODELS[blueprint.model].backbone)])


def _forward(blueprint: Blueprint) -> float:
    """The seconds to read one token."""
    backbone = _backbone(blueprint)
    return _LAYER * (backbone.width / 768) ** 1.55 * backbone.layers * blueprint.recipe.encoder.depth
