"""A study's charts."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import plotly.graph_objects as go

from msd_core.figures.style import NEUTRAL, RUN_COLOURS, finish, plain
from msd_core.study.design import Variant
from msd_core.study.results import Results

_F1 = "Stress-class F1"
_LEAST_SPAN = 0.05
_SEEDS = "test posts; bars span ± one standard deviation over seeds"


def study_figures(results: Results) -> list[go.Figure]:
    """The models' F1, then each ablation that has a finished cell."""
    if not results.outcomes:
        return []
    design = results.design
    figures = [_models(results, _finished(results, design.with_role("model")))]
    for model in design.with_role("model"):
        if parts := _finished(
            results, [part for part in design.with_role("lambda") if part.against == model.name]
        ):
            figures.append(_lambdas(results, model, parts))
    figures += [
        _cnn(results, parts) for parts in design.cnn_ablations() if len(_finished(results, parts)) == 3
    ]
    return figures


def _models(results: Results, variants: Sequence[Variant]) -> go.Figure:
    titles = [plain(variant.title) + _collapse(results, variant) for variant in variants]
    by_seed = [
        (title, f1)
        for title, variant in zip(titles, variants, strict=True)
        for f1 in results.of(variant.name)["f1"]
    ]
    means, spread = _summary(results, variants, "f1")
    seeds = go.Scatter(
        x=[f1 for _, f1 in by_seed],
        y=[title for title, _ in by_seed],
        name="One seed",
        mode="markers",
        marker={"color": NEUTRAL, "symbol": "circle-open", "size": 7},
    )
    mean = go.Scatter(
        x=means,
        y=titles,
        error_x=spread,
        name="Mean",
        mode="markers",
        marker={"color": RUN_COLOURS[0], "size": 11},
    )
    figure = (
        go.Figure([seeds, mean])
        .update_yaxes(autorange="reversed", type="category")
        .update_xaxes(minallowed=0, maxallowed=1.02, autorangeoptions=_wide_enough(results, variants))
    )
    return finish(figure, "Models", len(results.test), _F1, "Model", _SEEDS, 200 + 30 * len(variants))


def _lambdas(results: Results, model: Variant, parts: Sequence[Variant]) -> go.Figure:
    figure = go.Figure()
    lambdas = [part.blueprint.recipe.decision.lambda_ for part in parts]
    for name, metric, style in (
        ("Validation", "validation_f1", {"color": RUN_COLOURS[0]}),
        ("Test (not for choosing λ)", "f1", {"color": NEUTRAL, "dash": "dash"}),
    ):
        means, spread = _summary(results, parts, metric)
        figure.add_scatter(x=lambdas, y=means, error_y=spread, name=name, line=style, mode="lines+markers")
    figure.update_yaxes(autorangeoptions=_wide_enough(results, parts))
    title = f"{plain(model.title)}, retrained at each λ"
    return finish(
        figure, title, len(results.test), "λ (0 is the text alone, 1 the graph alone)", _F1, _SEEDS, 400
    )


def _cnn(results: Results, parts: Sequence[Variant]) -> go.Figure:
    figure = go.Figure()
    metrics = {
        "Precision": "precision",
        "Recall": "recall",
        "F1": "f1",
        "Weighted F1": "weighted_f1",
        "Accuracy": "accuracy",
    }
    looks = zip(("Backbone alone", "CNN alone", "Both"), RUN_COLOURS, ("/", ".", ""), strict=False)
    for part, (name, colour, pattern) in zip(parts, looks, strict=True):
        rows = results.of(part.name)[list(metrics.values())]
        figure.add_bar(
            x=list(metrics),
            y=rows.mean().tolist(),
            error_y={"array": rows.std().fillna(0).tolist()},
            name=name + _collapse(results, part),
            marker={"color": colour, "pattern": {"shape": pattern}},
            hovertemplate="%{y:.3f}",
        )
    title = f"{plain(parts[-1].title)}, taken apart"
    return finish(figure, title, len(results.test), "Metric", "Mean over seeds", _SEEDS, 400)


def _wide_enough(results: Results, variants: Sequence[Variant]) -> dict[str, list[float]]:
    """An axis that fitted the points alone would stretch the slightest gap across the page."""
    middle = results.rows.loc[results.rows["model"].isin([each.name for each in variants]), "f1"].mean()
    return {"include": [] if isnan(middle) else [middle - _LEAST_SPAN / 2, middle + _LEAST_SPAN / 2]}


def _finished(results: Results, variants: Sequence[Variant]) -> list[Variant]:
    return [variant for variant in variants if len(results.of(variant.name))]


def _collapse(results: Results, variant: Variant) -> str:
    return " (collapsed)" if variant.name in results.collapsed else ""


def _summary(
    results: Results, variants: Sequence[Variant], metric: str
) -> tuple[list[float], dict[str, Any]]:
    """The variants' means, and their standard deviations as error bars."""
    values = [results.of(variant.name)[metric] for variant in variants]
    spreads = [float(each.std()) if len(each) > 1 else 0.0 for each in values]
    return [float(each.mean()) for each in values], {"array": spreads}
