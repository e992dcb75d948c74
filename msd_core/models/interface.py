"""The one interface that every model has."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from msd_core.models.progress import Progress
from msd_core.models.recipe import Recipe, Share

Floats = NDArray[np.float64]

# Where, within a cascade's files, its teacher's are.
TEACHER_FOLDER = "teacher"


class Teacher(BaseModel, frozen=True):
    """The large model of a cascade: a run's text branch."""

    run_id: int
    blueprint: "Blueprint"
    agreement: Share  # Of validation posts, on which the cascade's flag must be the teacher's.


class Blueprint(BaseModel, frozen=True):
    """All that decides what a classifier learns, apart from the posts."""

    model: str
    backbone: str | None  # A hub name or a folder; None for a model that has none.
    recipe: Recipe
    seed: int
    targets: tuple[str, ...]  # The label's column, then any factors'.
    # A hash of the sizes and times of a local backbone or vectors, which can change under the same name.
    local_files: str = ""
    teacher: Teacher | None = Field(default=None, exclude_if=lambda teacher: teacher is None)

    def parts(self) -> dict[str, "Blueprint"]:
        """Each model that a run of this holds, by its folder within the run's."""
        return {"": self} | ({f"{TEACHER_FOLDER}/": self.teacher.blueprint} if self.teacher else {})

    def key(self) -> str:
        """A hash that is equal for blueprints that train alike, whatever their recipes are called."""
        settings = self.model_dump_json(exclude={"recipe": {"name"}}, exclude_defaults=True)
        return hashlib.sha256(settings.encode()).hexdigest()

    def text_stage(self) -> str:
        """A key that is equal for blueprints whose encoder and linear head train alike."""
        recipe = {"balance", "factor_weight", "weight_column", "encoder", "tuning"}
        return self.model_dump_json(exclude={"model": True, "recipe": set(Recipe.model_fields) - recipe})


@dataclass(frozen=True)
class TrainingData:
    """Frames with `text`, and where known `thread` and `author`.

    `train` and `validation` also have a column for each target, missing where a post lacks that label,
    and `train` may have a `weight`. `others`, the test posts, has no labels: only a transductive graph
    reads it.
    With `shared`, models fitted in turn on this data reuse one another's encoder where their recipes allow.
    """

    train: pd.DataFrame
    validation: pd.DataFrame
    others: pd.DataFrame
    shared: dict[str, Any] | None = None
    teacher: "Classifier | None" = None  # The model that the blueprint's `teacher` describes.


@dataclass(frozen=True)
class Scores:
    """Posts × targets probabilities. A graph model gives both of its branches."""

    text: Floats
    graph: Floats | None = None


class Classifier(Protocol):
    def __init__(self, blueprint: Blueprint) -> None: ...

    def fit(self, data: TrainingData, progress: Progress) -> None: ...

    def predict(self, posts: pd.DataFrame, progress: Progress) -> Scores: ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, blueprint: Blueprint, folder: Path) -> Self: ...


def labels_and_weights(posts: pd.DataFrame, blueprint: Blueprint) -> tuple[Floats, Floats]:
    """Posts × targets labels, and how much each counts in the loss: 0 where the label is missing.

    With `balance`, a target's two classes carry the same total weight.
    """
    labels = posts[list(blueprint.targets)].to_numpy(dtype=float, na_value=np.nan)
    weights = np.isfinite(labels).astype(float)
    if "weight" in posts:
        weights *= (posts["weight"] / posts["weight"].mean()).to_numpy(dtype=float)[:, None]
    if blueprint.recipe.balance:
        half = weights.sum(axis=0) / 2
        for members in (labels == 0, labels == 1):
            total = (weights * members).sum(axis=0)
            weights = np.where(members, weights * half / np.where(total > 0, total, 1), weights)
    return np.nan_to_num(labels), weights
