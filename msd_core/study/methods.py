"""The paragraph that says how a study was made, and each model's settings."""

from pathlib import Path
from typing import Any

import pandas as pd

from msd_core.models.catalogue import LINEAR, MODELS
from msd_core.models.interface import Blueprint
from msd_core.schema import LABEL, SPLITS
from msd_core.study.results import Results
from msd_core.study.tables import Table

_FICTIONAL = "Its posts are fictional, model-written and model-labelled: no figure here is about real posts."
_CHOSEN = (
    "A model's threshold and λ left their defaults only if that raised validation F1 by more than two "
    "bootstrap standard errors."
)


def methods_paragraph(results: Results) -> str:
    design, posts = results.design, results.posts
    sizes = ", ".join(
        f"{len(labels):,} {split} posts ({labels.sum():,} with stress)"
        for split in SPLITS
        for labels in [posts.loc[posts["split"] == split, LABEL]]
    )
    decisions = {variant.blueprint.recipe.decision.choose for variant in design.with_role("model")}
    libraries = sorted({pair for outcome in results.outcomes for pair in outcome.libraries.items()})
    finished, cells = len(results.outcomes), len(design.cells)
    seeds = "seed 0" if design.seeds == 1 else f"seeds 0 to {design.seeds - 1}"
    sentences = [
        f"The corpus {results.corpus_name} (fingerprint {results.fingerprint}) was split once:",
        f"{sizes}.",
        _FICTIONAL if results.fictional else "",
        f"Each model was trained with the recipe {design.recipe} and {seeds}.",
        _CHOSEN if any(decisions) else "The threshold and λ were fixed in advance.",
        "Nothing was chosen on the test split.",
        f"Only {finished} of the study's {cells} cells are finished." if finished < cells else "",
        f"Missing or incomplete: {', '.join(results.unfinished)}." if finished < cells else "",
        f"Software: {', '.join(f'{name} {version}' for name, version in libraries)}.",
    ]
    return " ".join(filter(None, sentences))


def settings_table(results: Results) -> Table:
    variants = results.design.with_role("model")
    lines = [
        {"Model": variant.title, "Settings": describe_settings(variant.blueprint)} for variant in variants
    ]
    return Table(
        "Settings", "The settings that bear on each model, as a recipe file names them.", pd.DataFrame(lines)
    )


def describe_settings(blueprint: Blueprint) -> str:
    model, recipe = MODELS[blueprint.model], blueprint.recipe
    used = {
        "tfidf": model.backbone is None,
        "encoder": model.backbone is not None,
        "tuning": model.backbone is not None and recipe.tuning.epochs > 0,
        "head": model.head not in (None, LINEAR),
        "graph": model.has_graph,
        "decision": True,
    }
    settings = recipe.model_dump(by_alias=True, exclude={"name"})
    general = {name: value for name, value in settings.items() if name not in used}
    if blueprint.backbone and not recipe.encoder.vectors:
        general = {"backbone": blueprint.backbone} | general
    return "; ".join(
        [_listed(general), *(f"[{name}] {_listed(settings[name])}" for name in used if used[name])]
    )


def _listed(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {_value(value)}" for name, value in settings.items() if value not in ("", {}))


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # A report is for sharing, and a full path can name its author.
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else str(value)
