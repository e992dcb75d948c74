"""A comparison's figures, as tables and in words. All are HTML, with users' names escaped."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from msd_core.evaluation.comparison import Difference, Showing
from msd_core.evaluation.metrics import ALWAYS_MAJORITY, Metrics
from msd_core.evaluation.predictions import abstention_kinds
from msd_core.figures.curves import run_colour
from msd_core.figures.reliability import RunReliability
from msd_core.figures.style import NEUTRAL
from msd_core.schema import FACTORS
from msd_core.workspace.modelling.comparisons import Comparison, Entry

_STRESS_CLASS = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_WEIGHTED = {f"weighted_{name}": title for name, title in _STRESS_CLASS.items()}
_OVERALL = {"accuracy": "Accuracy", "roc_auc": "ROC AUC"}


def run_name(name: str, colour: str) -> str:
    return f'<span class="msd-run" style="--run:{colour}"><bdi>{escape(name)}</bdi></span>'


def show_metrics(comparison: Comparison) -> None:
    rows = [
        _row(name, _settings(entry), entry.showing)
        for name, entry in zip(_names(comparison), comparison.entries, strict=True)
    ]
    answer = "every post" if comparison.majority.recall else "no post"
    majority = Showing(comparison.majority, {}, None)
    rows.append(_row(run_name(ALWAYS_MAJORITY, NEUTRAL), f"Flags {answer}", majority))
    _show_table("Metrics", _metrics_head(), rows)
    _show_differences(comparison, [entry.showing for entry in comparison.entries])


def show_abstentions(comparison: Comparison) -> None:
    showings = [entry.strict or entry.showing for entry in comparison.entries]
    rows = [
        _row(name, _abstentions(entry), showing)
        for name, entry, showing in zip(_names(comparison), comparison.entries, showings, strict=True)
    ]
    _show_table("With abstentions as errors", _metrics_head(), rows)
    _show_differences(comparison, showings)


def show_calibration(runs: Sequence[RunReliability]) -> None:
    rows = [
        f'<th scope="row">{run_name(run.name, run_colour(run.position))}</th>'
        f"<td>{run.reliability.calibration_error:.3f}</td><td>{run.reliability.brier:.3f}</td>"
        for run in runs
    ]
    _show_table("Calibration", _header(["Run", "Calibration error", "Brier score"]), rows)


def show_factors(comparison: Comparison) -> None:
    entries = {position: entry for position, entry in enumerate(comparison.entries) if entry.factors}
    names = [run_name(entry.run.name, run_colour(position)) for position, entry in entries.items()]
    rows = []
    for factor, title in FACTORS.items():
        found = [entry.factors.get(factor) for entry in entries.values()]
        if any_run := next((metrics for metrics in found if metrics), None):
            present = any_run.confusion.tp + any_run.confusion.fn
            cells = "".join(map(_factor_cell, found))
            rows.append(
                f'<th scope="row">{title}<small>{present:,} of {any_run.n:,} posts</small></th>{cells}'
            )
    _show_table("F1 by factor", _header(["Factor", *names]), rows)


def _names(comparison: Comparison) -> list[str]:
    return [run_name(entry.run.name, run_colour(place)) for place, entry in enumerate(comparison.entries)]


def _metrics_head() -> str:
    groups = {
        "Stress class, with 95% intervals": _STRESS_CLASS,
        "Weighted, as in the paper": _WEIGHTED,
        "Overall": _OVERALL,
    }
    above = "".join(
        f'<th scope="colgroup" colspan="{len(each)}">{name}</th>' for name, each in groups.items()
    )
    titles = [title for group in groups.values() for title in group.values()]
    return f"<tr><td></td>{above}</tr>{_header(['Run', *titles])}"


def _show_differences(comparison: Comparison, showings: Sequence[Showing]) -> None:
    names = _names(comparison)
    lines = [
        f"<li>{_in_words(name, names[0], showing.difference)}</li>"
        for name, showing in zip(names, showings, strict=True)
        if showing.difference
    ]
    if lines:
        st.html(f'<ul class="msd-differences">{"".join(lines)}</ul>')


def _in_words(name: str, first: str, difference: Difference) -> str:
    low, high = difference.interval
    if difference.is_clear:
        verdict = f"{name} finds stress <b>{'better' if low > 0 else 'worse'}</b> than {first}."
    else:
        verdict = f"These posts <b>cannot tell</b> {name} from {first}."
    figures = f"{difference.value:+.3f} (95% interval {low:+.3f} to {high:+.3f})".replace("-", "−")
    return f"{verdict} <small>Paired difference in F1: {figures}</small>"


def _settings(entry: Entry) -> str:
    rule = entry.run.facts.rule
    mixed = "" if rule.lambda_ is None else f" · λ {rule.lambda_:g}"
    alarm = "<br><b>⚠ Gives all of these posts the same answer</b>" if entry.collapsed else ""
    decides = f"threshold {rule.threshold:.3g}" if entry.run.has_probabilities else "yes or no only"
    silent = f" · abstained on {len(entry.abstentions):,}" if len(entry.abstentions) else ""
    return f"{escape(entry.run.title)} · {decides}{mixed}{silent}{alarm}"


def _abstentions(entry: Entry) -> str:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in abstention_kinds(entry.abstentions).items())
    return escape(f"Abstained on {len(entry.abstentions):,}: {kinds}") if kinds else "Never abstained"


def _row(name: str, about: str, showing: Showing) -> str:
    metrics = showing.metrics
    cells = [f'<th scope="row">{name}<small>{about}</small></th>']
    for metric in _STRESS_CLASS:
        interval = showing.intervals.get(metric)
        bounds = f"<small>{interval[0]:.3f} to {interval[1]:.3f}</small>" if interval else ""
        cells.append(f'<td class="msd-lead"><b>{_decimal(getattr(metrics, metric))}</b>{bounds}</td>')
    cells += [f"<td>{_decimal(getattr(metrics, metric))}</td>" for metric in _WEIGHTED | _OVERALL]
    return "".join(cells)


def _factor_cell(metrics: Metrics | None) -> str:
    if metrics is None:
        return "<td>–</td>"
    parts = f"precision {_decimal(metrics.precision)} · recall {_decimal(metrics.recall)}"
    return f"<td><b>F1 {_decimal(metrics.f1)}</b><small>{parts}</small></td>"


def _decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _header(titles: Iterable[str]) -> str:
    return "<tr>" + "".join(f'<th scope="col">{title}</th>' for title in titles) + "</tr>"


def _show_table(label: str, head: str, rows: Sequence[str]) -> None:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    st.html(
        f'<div class="msd-figures" role="region" aria-label="{label}" tabindex="0">'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table></div>"
    )
