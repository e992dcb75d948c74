"""Recipes: every hyperparameter, as data. The built-in ones are the TOML files in `recipes/`."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from msd_core.errors import UserError

RECIPES = {
    "tuned": "Fine-tunes the encoder: the best quality per minute",
    "brisk": "Fine-tunes a third of it, in one pass: about three times as fast",
    "quick": "Leaves the encoder frozen: several times faster",
    "paper": "The paper's own settings: slow without a GPU",
}
DEFAULT_RECIPE = "tuned"

_FOLDER = Path(__file__).with_name("recipes")

Share = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_by_name=True, defer_build=True
    )


class Tfidf(Settings):
    ngrams: PositiveInt
    min_posts: PositiveInt
    sublinear: bool
    estimator: dict[str, Any]


class Encoding(Settings):
    window: Annotated[int, Field(ge=8)]
    long_posts: Literal["windows", "cut"]
    pooling: Literal["mean", "first"]
    pooled_layers: PositiveInt
    depth: Share
    decoder: bool
    vectors: str


class Schedule(Settings):
    epochs: NonNegativeInt
    batch: NonNegativeInt
    by_length: bool
    rate: PositiveFloat
    warmup: Share
    decay: bool
    weight_decay: NonNegativeFloat
    clip: NonNegativeFloat
    dropout: Dropout
    keep: Literal["last", "loss", "accuracy"]
    patience: NonNegativeInt


class Tuning(Schedule):
    head_rate: PositiveFloat
    layer_decay: Annotated[float, Field(gt=0, le=1)]
    frozen: Share
    train_embeddings: bool
    encoder_dropout: bool


class Head(Schedule):
    epochs: PositiveInt
    hidden: PositiveInt
    layers: PositiveInt


class GraphSettings(Settings):
    window: Annotated[int, Field(ge=2)]
    min_posts: PositiveInt
    links: bool
    transductive: bool
    joint: bool
    train_lambda: Share
    attention_heads: PositiveInt


class Decision(Settings):
    threshold: Share
    lambda_: Share = Field(alias="lambda")
    choose: bool


class Recipe(Settings):
    """One model's settings. `recipes/tuned.toml` says what each means."""

    name: str
    balance: bool
    factor_weight: NonNegativeFloat
    weight_column: str
    tfidf: Tfidf
    encoder: Encoding
    tuning: Tuning
    head: Head
    graph: GraphSettings
    decision: Decision

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        """This recipe with some settings replaced; `changes` is shaped as a recipe file is."""
        return Recipe.model_validate(_merge(self.model_dump(by_alias=True), changes))


def load_recipe(source: str, tags: Sequence[str], known_tags: Sequence[str]) -> Recipe:
    """The built-in recipe or recipe file `source`, for a model that answers to `tags`.

    A `[when.TAG]` table applies to those models alone, and a later tag wins over an earlier one.
    """
    path = Path(source).expanduser()
    # A file never passes for the built-in recipe that it is named after.
    name = path.name if path.stem in RECIPES else path.stem
    try:
        recipe = Recipe.model_validate(_resolve(source, tags, known_tags) | {"name": name})
    except ValidationError as error:
        problem = error.errors()[0]
        reason = (
            "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"].lower()
        )
        raise UserError(
            f"The recipe '{name}' sets {'.'.join(map(str, problem['loc']))}, but {reason}. "
            f"{_FOLDER / 'tuned.toml'} lists the settings."
        ) from None
    if vectors := recipe.encoder.vectors:
        return recipe.changed(
            {"encoder": {"vectors": str((path.parent / Path(vectors).expanduser()).resolve())}}
        )
    return recipe


def _resolve(source: str, tags: Sequence[str], known_tags: Sequence[str]) -> dict[str, Any]:
    settings = _read(source)
    base = settings.pop("base", DEFAULT_RECIPE)
    if not isinstance(base, str) or base not in RECIPES:
        raise UserError(f"A recipe's base must be one of: {', '.join(RECIPES)}.")
    cases = settings.pop("when", {})
    if not isinstance(cases, dict) or not all(
        tag in known_tags and isinstance(case, dict) for tag, case in cases.items()
    ):
        raise UserError("A recipe's [when.NAME] tables must each name a model, a backbone or a head.")
    for tag in tags:
        settings = _merge(settings, cases.get(tag, {}))
    return settings if source == DEFAULT_RECIPE else _merge(_resolve(base, tags, known_tags), settings)


def _read(source: str) -> dict[str, Any]:
    path = _FOLDER / f"{source}.toml" if source in RECIPES else Path(source).expanduser()
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError:
        raise UserError(f"'{source}' is no recipe. Choose {', '.join(RECIPES)}, or a TOML file.") from None
    except ValueError as error:
        raise UserError(f"The recipe file {path.name} is not valid UTF-8 TOML: {error}.") from None


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged
