from functools import cache

import pandas as pd
import pytest

from msd_core.models.catalogue import MODELS
from msd_core.models.classifiers import classifier_type
from msd_core.models.interface import Blueprint, TrainingData
from msd_core.models.progress import Progress
from tests.tiny import tiny_backbone, toy_posts

# Random weights need far higher rates than pretrained ones. All else is as the recipe has it.
TOY_RATES = {
    "tuning": {"rate": 3e-3, "head_rate": 2e-2, "batch": 16},
    "head": {"rate": 2e-2, "hidden": 16},
}


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbones")
    return cache(lambda architecture: str(tiny_backbone(folder, architecture)))


@pytest.fixture(scope="session")
def toy_data():
    return TrainingData(toy_posts(96), toy_posts(24, seed=1), pd.DataFrame({"text": ["home today"]}))


@pytest.fixture(scope="session")
def toy_blueprint(backbone):
    def toy_blueprint(model, recipe="tuned", architecture="bert", seed=0, **changes):
        entry = MODELS[model]
        settings = entry.recipe(recipe).changed(TOY_RATES)
        epochs = {"tuning": {"epochs": min(8, 4 * settings.tuning.epochs)}}
        epochs["head"] = {"epochs": min(40, max(5, settings.head.epochs))}
        if model == "mlp":
            epochs["tfidf"] = {"estimator": {"max_iter": 200}}
        return Blueprint(
            model=model,
            backbone=backbone(architecture) if entry.backbone else None,
            recipe=settings.changed(epochs).changed(changes),
            seed=seed,
            targets=("label", "concealment"),
        )

    return toy_blueprint


@pytest.fixture(scope="session")
def fit(toy_data):
    def fit(blueprint, data=toy_data):
        classifier = classifier_type(blueprint)(blueprint)
        classifier.fit(data, Progress())
        return classifier

    return fit
