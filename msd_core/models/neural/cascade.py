"""A small model that has learnt from a large one, and passes it only the posts that it is unsure of."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import nn

from msd_core.models.interface import TEACHER_FOLDER, Blueprint, Floats, Scores, TrainingData
from msd_core.models.lessons import blend, choose_margin, sureness
from msd_core.models.neural.classifier import NeuralClassifier
from msd_core.models.progress import Progress, Stage

# A lesson is never exactly 0 or 1, which would count as a class to balance.
_SURE = 1e-4


class Cascade(NeuralClassifier):
    """In all but `predict`, it is the student."""

    teacher: NeuralClassifier
    passed_on: float  # The share of validation posts that the teacher answers for, known from `fit`.

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.margin = nn.Parameter(torch.zeros((), dtype=torch.float32), requires_grad=False)

    def fit(self, data: TrainingData, progress: Progress) -> None:
        assert isinstance(data.teacher, NeuralClassifier) and self.blueprint.teacher
        self.teacher = data.teacher.without_graph()
        super().fit(data, progress)
        student = super().predict(data.validation, Progress()).text
        teacher = self.teacher.predict(data.validation, progress.within(Stage.FITTING)).text
        threshold, agreement = self.blueprint.recipe.decision.threshold, self.blueprint.teacher.agreement
        self.margin.fill_(choose_margin(student[:, 0], teacher[:, 0], threshold, agreement))
        self.passed_on = float(self._unsure(student).mean())

    def predict(self, posts: pd.DataFrame, progress: Progress) -> Scores:
        scores = super().predict(posts, progress.within(Stage.SCORING, 0, 0.5)).text
        unsure = self._unsure(scores)
        scores[unsure] = self.teacher.predict(posts[unsure], progress.within(Stage.SCORING, 0.5, 1)).text
        return Scores(scores)

    def passes_on(self, posts: pd.DataFrame) -> NDArray[np.bool_]:
        """Which of `posts` the teacher answers for."""
        return self._unsure(super().predict(posts, Progress()).text)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.teacher.save(folder / TEACHER_FOLDER)

    @classmethod
    def load(cls, blueprint: Blueprint, folder: Path) -> Self:
        assert blueprint.teacher
        cascade = super().load(blueprint, folder)
        cascade.teacher = NeuralClassifier.load(blueprint.teacher.blueprint, folder / TEACHER_FOLDER)
        return cascade

    def _lessons(self, data: TrainingData, progress: Progress) -> pd.DataFrame:
        """The training posts and blends of them, with the teacher's probabilities for labels."""
        texts = data.train["text"]
        lessons = pd.DataFrame({"text": [*texts, *blend(texts, self.blueprint.seed)]})
        scores = self.teacher.predict(lessons, progress.within(Stage.TEACHING)).text
        weights = data.train["weight"].reset_index(drop=True)
        lessons["weight"] = weights.reindex(lessons.index, fill_value=weights.mean())
        return lessons.join(pd.DataFrame(scores.clip(_SURE, 1 - _SURE), columns=self.blueprint.targets))

    def _unsure(self, scores: Floats) -> NDArray[np.bool_]:
        return sureness(scores[:, 0], self.blueprint.recipe.decision.threshold) < self.margin.item()

    def _heads(self) -> nn.ModuleDict:
        heads = super()._heads()
        heads["cascade"] = nn.ParameterDict({"margin": self.margin})
        return heads
