"""The class behind each model. Its libraries are imported only when it is asked for."""

from msd_core.models.catalogue import BASELINES
from msd_core.models.interface import Blueprint, Classifier


def classifier_type(blueprint: Blueprint) -> type[Classifier]:
    if blueprint.model in BASELINES:
        from msd_core.models.baselines import TfidfClassifier

        return TfidfClassifier
    from msd_core.models.neural.cascade import Cascade
    from msd_core.models.neural.classifier import NeuralClassifier

    return Cascade if blueprint.teacher else NeuralClassifier
