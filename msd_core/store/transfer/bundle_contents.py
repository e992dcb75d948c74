"""What a run bundle says in JSON. Reading it into these types is what checks it."""

import re
from collections.abc import Sized
from pathlib import Path
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, model_validator

from msd_core.corpus.packed_familiarity import PackedFamiliar
from msd_core.evaluation.predictions import column
from msd_core.models.catalogue import BACKBONES, BASELINES, MODELS
from msd_core.models.interface import Blueprint
from msd_core.models.recipe import Share
from msd_core.models.vocabularies import TERMS, WORDS, holds_posts
from msd_core.schema import FACTORS, LABEL, TEST, VALIDATION
from msd_core.store.records import Facts


class HeldOut(BaseModel, frozen=True):
    """The validation and test posts' labels and scores, by column. Nothing here names a post."""

    split: list[Literal["validation", "test"]]
    group: list[Annotated[NonNegativeInt, Field(lt=2**31)]]
    labels: dict[str, list[Literal[0, 1] | None]]
    scores: dict[str, list[Share]]

    @classmethod
    def of(cls, posts: pd.DataFrame, scores: pd.DataFrame, blueprint: Blueprint) -> Self:
        posts = posts[posts["split"].isin([VALIDATION, TEST])]
        return cls(
            split=posts["split"].tolist(),
            group=posts["group"].rank(method="dense").astype(int).tolist(),
            labels={
                target: [None if pd.isna(label) else label for label in posts[target].tolist()]
                for target in blueprint.targets
            },
            scores={name: scores.loc[posts.index, name].tolist() for name in _score_columns(blueprint)},
        )

    def posts(self) -> pd.DataFrame:
        labels = {target: pd.array(values, dtype="Int8") for target, values in self.labels.items()}
        return pd.DataFrame({"split": pd.array(self.split, dtype="str"), "group": self.group, **labels})


class Vocabulary(BaseModel, frozen=True):
    terms: list[str]
    idf: list[FiniteFloat]
    degrees: list[FiniteFloat] | None  # Of a graph's words.

    @classmethod
    def read(cls, blueprint: Blueprint, folder: Path) -> Self | None:
        """From a run's folder. None for a model that has none."""
        if blueprint.model in BASELINES:
            table = pd.read_parquet(folder / TERMS)
            return cls(terms=table["term"].tolist(), idf=table["idf"].tolist(), degrees=None)
        if not MODELS[blueprint.model].has_graph:
            return None
        table = pd.read_parquet(folder / WORDS).rename(columns={"words": "terms"})
        return cls.model_validate(table.to_dict("list"))

    def write(self, blueprint: Blueprint, folder: Path) -> None:
        if blueprint.model in BASELINES:
            pd.DataFrame({"term": self.terms, "idf": self.idf}).to_parquet(folder / TERMS)
        else:
            columns = {"words": self.terms, "idf": self.idf, "degrees": self.degrees}
            pd.DataFrame(columns).to_parquet(folder / WORDS)


class Contents(BaseModel, frozen=True):
    name: str
    facts: Facts
    fictional: bool
    redacted: bool
    held_out: HeldOut
    vocabulary: Vocabulary | None
    familiar: PackedFamiliar

    @model_validator(mode="after")
    def _check(self) -> Self:
        blueprint, rule, held_out = self.facts.blueprint, self.facts.rule, self.held_out
        model, (label, *factors) = MODELS.get(blueprint.model), blueprint.targets
        columns: list[Sized] = [
            held_out.split,
            held_out.group,
            *held_out.labels.values(),
            *held_out.scores.values(),
        ]
        if not (
            model
            and not holds_posts(blueprint)
            and (blueprint.teacher is None or _is_cascade(blueprint))
            and label == LABEL
            and factors == [factor for factor in FACTORS if factor in factors]
            and (rule.lambda_ is not None) == model.has_graph
            and all(0 <= share <= 1 for share in (rule.threshold, rule.lambda_ or 0))
            and list(held_out.labels) == list(blueprint.targets)
            and None not in held_out.labels[LABEL]
            and list(held_out.scores) == _score_columns(blueprint)
            and len(set(map(len, columns))) == 1
        ):
            raise ValueError("Its parts do not agree.")
        return self


def without_places(facts: Facts) -> Facts:
    """A path tells of its owner's machine, and a bundle's is never to be opened. Its last part is a title."""
    return facts.model_copy(update={"blueprint": _placeless(facts.blueprint)})


def _placeless(blueprint: Blueprint) -> Blueprint:
    known, teacher = {None, *(backbone.source for backbone in BACKBONES.values())}, blueprint.teacher
    changes = {
        "backbone": blueprint.backbone
        if blueprint.backbone in known
        else _last_part(str(blueprint.backbone)),
        "recipe": blueprint.recipe.changed(
            {"encoder": {"vectors": _last_part(blueprint.recipe.encoder.vectors)}}
        ),
        "teacher": teacher and teacher.model_copy(update={"blueprint": _placeless(teacher.blueprint)}),
    }
    return blueprint.model_copy(update=changes)


def _is_cascade(blueprint: Blueprint) -> bool:
    """Whether it is two text models with the same targets, and no more."""
    student, teacher = blueprint.parts().values()
    models = [MODELS.get(part.model) for part in (student, teacher)]
    plain = all(model and model.backbone and not model.has_graph for model in models)
    return plain and teacher.teacher is None and teacher.targets == student.targets


def _last_part(place: str) -> str:
    return re.split(r"[/\\]", place.rstrip("/\\"))[-1]


def _score_columns(blueprint: Blueprint) -> list[str]:
    branches = ("p_text", "p_graph") if MODELS[blueprint.model].has_graph else ("p_text",)
    return [column(branch, target) for branch in branches for target in blueprint.targets]
