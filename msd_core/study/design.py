"""What a study trains."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel

from msd_core.errors import UserError
from msd_core.models.catalogue import HEADS, MODELS, blueprint_title, find_model
from msd_core.models.fitting import draw_blueprint
from msd_core.models.interface import Blueprint
from msd_core.models.recipe import DEFAULT_RECIPE

PAPER = "paper"
# The paper's tables 2 to 4, with the two large backbones that its large BiGRU rows are tested against.
PAPER_MODELS = (
    *("naive-bayes", "logreg", "svm", "random-forest", "adaboost", "mlp", "bilstm"),
    *("bert-cnn", "bert-bigru", "bert-large-bigru", "roberta-bigru", "roberta-large-bigru"),
    *("bert-gcn", "roberta-gcn", "bert-gat", "roberta-gat"),
    *("deberta", "bert", "roberta", "gpt2", "longformer", "electra", "bart", "bert-large", "roberta-large"),
)
LINKS, TRANSDUCTIVE = "+links", "+transductive"
LAMBDAS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
MOST_SEEDS = 100


class Variant(BaseModel, frozen=True):
    """A row of a table: one blueprint, trained once for each seed."""

    name: str
    title: str
    blueprint: Blueprint
    role: Literal["model", "lambda", "cnn"] = "model"
    # For a model, its backbone or itself on a plainer graph. For an ablation, the model taken apart.
    against: str | None = None


class Cell(BaseModel, frozen=True):
    variant: Variant
    seed: int

    @property
    def blueprint(self) -> Blueprint:
        return self.variant.blueprint.model_copy(update={"seed": self.seed})

    @property
    def key(self) -> str:
        return self.blueprint.key()


class Design(BaseModel, frozen=True):
    variants: tuple[Variant, ...]
    seeds: int
    recipe: str
    keep_runs: bool = False  # Whether seed 0 of each model becomes a run too.

    @property
    def cells(self) -> list[Cell]:
        """In training order: seed by seed, with the cells that can share an encoder next to each other."""
        stages = [variant.blueprint.text_stage() for variant in self.variants]
        variants = sorted(self.variants, key=lambda variant: stages.index(variant.blueprint.text_stage()))
        return [Cell(variant=variant, seed=seed) for seed in range(self.seeds) for variant in variants]

    def with_role(self, role: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.role == role]

    def cnn_ablations(self) -> list[tuple[Variant, Variant, Variant]]:
        """For each CNN model that is taken apart: its backbone alone, its CNN alone, and itself."""
        named = {variant.name: variant for variant in self.variants}
        wholes = [(alone, named[str(alone.against)]) for alone in self.with_role("cnn")]
        return [(named[str(whole.against)], alone, whole) for alone, whole in wholes]


def design_study(
    posts: pd.DataFrame,
    models: Sequence[str],
    seeds: int,
    recipe: str | None = None,
    backbone: str | None = None,
    ablations: bool | None = None,
    lambdas: Sequence[float] | None = None,
) -> Design:
    """The name `paper` stands for the paper's models, and implies its recipe and its ablations."""
    names = [name for model in models if (name := model.strip().lower())]
    if not names:
        raise UserError("Name at least one model, such as --models logreg,minilm-gcn.")
    if not 1 <= seeds <= MOST_SEEDS:
        raise UserError(f"A study takes from 1 to {MOST_SEEDS} seeds.")
    if not all(0 <= value <= 1 for value in lambdas or ()):
        raise UserError("Each λ must be between 0 and 1.")
    recipe = recipe or (PAPER if PAPER in names else DEFAULT_RECIPE)
    ablate = PAPER in names or bool(lambdas) if ablations is None else ablations

    names = [each for name in names for each in (PAPER_MODELS if name == PAPER else [name])]
    if ablate:
        names += [name.removesuffix("-cnn") for name in names if name.endswith("-cnn")]
    names = [each for name in names for each in _with_control(name, recipe)]
    variants = [_model(name, names, backbone, recipe, posts) for name in dict.fromkeys(names)]
    if len({variant.title for variant in variants}) < len(variants):
        raise UserError("--backbone stands in for every backbone, so name the models of just one.")
    if ablate:
        variants += [part for variant in variants for part in _ablations(variant, lambdas or LAMBDAS)]
    if lambdas and not any(variant.role == "lambda" for variant in variants):
        raise UserError("--lambdas retrains GCN models as an ablation, and this study has none to retrain.")
    return Design(variants=tuple(variants), seeds=seeds, recipe=variants[0].blueprint.recipe.name)


def retrained_at(blueprint: Blueprint, lambda_: float) -> Blueprint:
    """The same model, with `lambda_` in its loss and in its decision."""
    return _changed(blueprint, graph={"train_lambda": lambda_}, decision={"lambda": lambda_, "choose": False})


def _with_control(name: str, recipe: str) -> list[str]:
    """Threads and authors never straddle our splits, so their nodes reach test posts only in a transductive
    graph. To tell what they add, the study needs that graph without them too."""
    plain = name.removesuffix(LINKS)
    if plain == name or find_model(plain).recipe(recipe).graph.transductive:
        return [name]
    return [plain + TRANSDUCTIVE, name]


def _model(
    name: str, names: Sequence[str], backbone: str | None, recipe: str, posts: pd.DataFrame
) -> Variant:
    model = find_model(name.removesuffix(LINKS).removesuffix(TRANSDUCTIVE))
    blueprint = draw_blueprint(model.name, backbone if model.backbone else None, recipe, 0, posts)
    title = blueprint_title(blueprint)
    simpler = [model.backbone] if model.head in HEADS else []
    if name != model.name:
        if not model.has_graph:
            raise UserError(f"{LINKS} and {TRANSDUCTIVE} change a model's graph, and {model.name} has none.")
        if not blueprint.recipe.graph.transductive:
            blueprint, title = _changed(blueprint, graph={"transductive": True}), f"{title}, transductive"
        simpler = [model.name + TRANSDUCTIVE, model.name, *simpler]
    if name.endswith(LINKS):
        if posts["thread"].isna().all() and posts["author"].isna().all():
            raise UserError(f"{name} needs a corpus with a thread or author column, and this has neither.")
        blueprint, title = _changed(blueprint, graph={"links": True}), f"{title} + threads and authors"
    against = next((other for other in simpler if other in names and other != name), None)
    return Variant(name=name, title=title, blueprint=blueprint, against=against)


def _ablations(variant: Variant, lambdas: Sequence[float]) -> list[Variant]:
    blueprint, model = variant.blueprint, MODELS[variant.blueprint.model]
    if model.head == "gcn" and variant.name == model.name:
        return [
            Variant(
                name=f"{variant.name} λ={value:g}",
                title=f"{variant.title}, λ = {value:g}",
                blueprint=retrained_at(blueprint, value),
                role="lambda",
                against=variant.name,
            )
            for value in sorted(set(lambdas))
        ]
    if model.head == "cnn":
        # With no encoder beneath it, the CNN has everything to learn: it gets the paper's schedule at least.
        head = {
            "epochs": max(10, blueprint.recipe.head.epochs),
            "rate": max(1e-3, blueprint.recipe.head.rate),
        }
        alone = _changed(blueprint, encoder={"depth": 0.0}, tuning={"epochs": 0}, head=head)
        title = f"{variant.title}, CNN alone"
        return [
            Variant(
                name=f"{variant.name} alone", title=title, blueprint=alone, role="cnn", against=variant.name
            )
        ]
    return []


def _changed(blueprint: Blueprint, **changes: Any) -> Blueprint:
    return blueprint.model_copy(update={"recipe": blueprint.recipe.changed(changes)})
