"""A study's tables, as text that any format can set."""

from dataclasses import dataclass

import pandas as pd

from msd_core.evaluation.metrics import ALWAYS_MAJORITY, always_majority
from msd_core.evaluation.predictions import column
from msd_core.schema import FACTORS, LABEL
from msd_core.study.design import Variant
from msd_core.study.results import Results
from msd_core.study.significance import Difference, compare_with_backbones

_STRESS = {"Precision": "precision", "Recall": "recall", "F1": "f1", "ROC AUC": "roc_auc"}
_WEIGHTED = {
    "Precision": "weighted_precision",
    "Recall": "weighted_recall",
    "F1": "weighted_f1",
    "Accuracy": "accuracy",
}
_ABLATED = {
    "Validation F1": "validation_f1",
    "F1": "f1",
    "Weighted F1": "weighted_f1",
    "Accuracy": "accuracy",
}
_UNDEFINED = "n/a"

_SPREAD = "Mean ± standard deviation over seeds."
_MARKED = (
    f"{_SPREAD} A mark is an improvement on the model's own backbone, by a two-tailed paired t-test with "
    "Bonferroni's correction: † p < 0.05, ‡ p < 0.01, ⋆ p < 0.001."
)

Comparisons = dict[str, dict[str, Difference]]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    cells: pd.DataFrame


def study_tables(results: Results) -> list[Table]:
    """Every table that has something to show."""
    if not results.outcomes:
        return []
    design, n = results.design, f"n = {len(results.test):,} test posts"
    models = {variant.title: variant for variant in design.with_role("model")}
    compared = compare_with_backbones(results)
    factors = {
        title: column("f1", factor)
        for factor, title in FACTORS.items()
        if column("f1", factor) in results.rows
    }
    tables = [
        Table(f"Stress class ({n})", _MARKED, _with_majority(results, models, _STRESS, compared)),
        Table(
            f"Weighted by class size, as in the paper ({n})",
            _MARKED,
            _with_majority(results, models, _WEIGHTED, compared),
        ),
        Table(
            f"Each variant against its own backbone ({n})",
            "The t-test is over seeds, and its p is Bonferroni-corrected. The interval is a paired "
            "bootstrap over test posts, by thread or author where known, and is not corrected. Seeds alone "
            "understate the noise: trust a difference only if its interval leaves out 0. A changed "
            "graph is set against the plainer one.",
            _comparisons(results, compared),
        ),
        Table(
            f"F1 for each factor ({n})", _SPREAD, _summary(results, models if factors else {}, factors, {})
        ),
        Table(
            f"Ablation: retrained at each λ ({n})",
            f"{_SPREAD} Choose λ by the validation column, never by the test columns.",
            _summary(
                results, {variant.title: variant for variant in design.with_role("lambda")}, _ABLATED, {}
            ),
        ),
        Table(
            f"Ablation: backbone, CNN and both ({n})",
            f"{_SPREAD} The CNN alone reads the backbone's input embeddings.",
            _summary(
                results,
                {part.title: part for parts in design.cnn_ablations() for part in parts},
                _ABLATED,
                {},
            ),
        ),
    ]
    return [table for table in tables if len(table.cells)]


def _summary(
    results: Results, variants: dict[str, Variant], metrics: dict[str, str], compared: Comparisons
) -> pd.DataFrame:
    lines = []
    for title, variant in variants.items():
        rows, differences = results.of(variant.name), compared.get(variant.name, {})
        if rows.empty:
            continue
        collapsed = rows["collapsed"].sum()
        warning = f" (collapsed to one class in {collapsed} of {len(rows)} seeds)" if collapsed else ""
        line = {"Model": title + warning, "Seeds": str(len(rows))}
        for heading, metric in metrics.items():
            line[heading] = _spread(rows[metric]) + (
                differences[metric].mark if metric in differences else ""
            )
        lines.append(line)
    return pd.DataFrame(lines)


def _with_majority(
    results: Results, variants: dict[str, Variant], metrics: dict[str, str], compared: Comparisons
) -> pd.DataFrame:
    majority = always_majority(results.test[LABEL]).model_dump()
    line = {
        heading: _spread(pd.Series([majority[metric]], dtype=float)) for heading, metric in metrics.items()
    }
    last = pd.DataFrame([{"Model": ALWAYS_MAJORITY, "Seeds": "", **line}])
    return pd.concat([_summary(results, variants, metrics, compared), last], ignore_index=True)


def _comparisons(results: Results, compared: Comparisons) -> pd.DataFrame:
    variants = {variant.name: variant for variant in results.design.variants}
    return pd.DataFrame(
        {
            "Model": variants[name].title,
            "Against": variants[str(variants[name].against)].title,
            "Metric": heading,
            "Seeds": str(difference.seeds),
            "Difference": f"{difference.mean:+.4f}{difference.mark}",
            "t-test p": _UNDEFINED if difference.p_value is None else f"{difference.p_value:.3g}",
            "95% interval": "{:+.4f} to {:+.4f}".format(*difference.interval)
            if difference.interval
            else _UNDEFINED,
        }
        for name, differences in compared.items()
        for heading, difference in (
            ("Stress F1", differences["f1"]),
            ("Weighted F1", differences["weighted_f1"]),
        )
    )


def _spread(values: pd.Series) -> str:
    """A mean over only the seeds where a metric is defined would flatter a model that collapsed."""
    if values.isna().any():
        return _UNDEFINED
    return f"{values.mean():.4f}" + (f" ± {values.std():.4f}" if len(values) > 1 else "")
