"""A comparison as a file: every figure for a spreadsheet, or the main ones set for a paper."""

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.corpus.writing import table_bytes
from msd_core.evaluation.bootstrap import RESAMPLES, Interval
from msd_core.evaluation.comparison import Showing
from msd_core.evaluation.metrics import ALWAYS_MAJORITY
from msd_core.schema import LABEL
from msd_core.study.tables import Table
from msd_core.study.typesetting import as_long_latex
from msd_core.workspace.modelling.comparisons import Comparison, Entry
from msd_core.workspace.modelling.evaluating import ALL

# Wide enough for an interval to keep to one line.
_WIDTHS = [0.145, 0.16, 0.16, 0.16, 0.185, 0.11, 0.08]


def comparison_bytes(comparison: Comparison, extension: str) -> bytes:
    if extension == "tex":
        return as_long_latex(_for_print(comparison), _WIDTHS).encode()
    return table_bytes(comparison_table(comparison), extension)


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each run, then one for always giving the commoner label."""
    rows = [_row(entry) for entry in comparison.entries]
    rows.append({"run": ALWAYS_MAJORITY, **Showing(comparison.majority, {}, None).figures()})
    corpus = comparison.corpus
    return pd.DataFrame(rows).assign(corpus=corpus.name, corpus_version=corpus.number, split=comparison.split)


def _row(entry: Entry) -> dict[str, object]:
    strict = entry.strict.figures() if entry.strict else {}
    return {
        "run": entry.run.name,
        "model": entry.run.title,
        **entry.showing.figures(),
        "brier": entry.reliability and entry.reliability.brier,
        "calibration_error": entry.reliability and entry.reliability.calibration_error,
        "abstained": len(entry.abstentions),
        **{f"{name}_abstentions_as_errors": value for name, value in strict.items() if value is not None},
    }


def _for_print(comparison: Comparison) -> list[Table]:
    entries, posts = comparison.entries, comparison.posts
    titles = [entry.run.title for entry in entries]
    # A reader knows a model by its title. The run's name is there only to tell two of a kind apart.
    names = [
        f"{title} ({entry.run.name})" if titles.count(title) > 1 else title
        for title, entry in zip(titles, entries, strict=True)
    ]
    split = "labelled" if comparison.split == ALL else comparison.split
    note = (
        f"n = {counted(len(posts), f'{split} post')} that every model answered and none trained on, "
        f"{int(posts[LABEL].sum()):,} of them labelled stress. Precision, recall and F1 are the stress "
        "class's, and the gain is in F1 over the first row. In brackets are 95% intervals, from "
        f"{RESAMPLES:,} resamples of the posts that keep threads and authors whole."
    )
    if comparison.tuned_on:
        note += f" Settings were chosen on {comparison.tuned_on:,} of these posts."
    if comparison.corpus.fictional:
        note += " The posts are fictional and model-labelled."
    rows = [_printed(name, entry.showing) for name, entry in zip(names, entries, strict=True)]
    rows.append(_printed(ALWAYS_MAJORITY, Showing(comparison.majority, {}, None)))
    tables = [Table(f"Models compared on {comparison.corpus.name}", note, pd.DataFrame(rows))]
    if comparison.abstained_on:
        rows = [_printed(name, each.strict) for name, each in zip(names, entries, strict=True) if each.strict]
        note = f"n = {len(posts) + comparison.abstained_on:,} posts."
        tables.append(Table("The same, with each abstention counted as an error", note, pd.DataFrame(rows)))
    return tables


def _printed(name: str, showing: Showing) -> dict[str, str]:
    metrics, gain = showing.metrics, showing.difference
    return {
        "Model": name,
        "Precision": _cell(metrics.precision, showing.intervals.get("precision")),
        "Recall": _cell(metrics.recall, showing.intervals.get("recall")),
        "F1": _cell(metrics.f1, showing.intervals.get("f1")),
        "Gain": _cell(gain.value, gain.interval, "+z.3f") if gain else "",
        "Weighted F1": _cell(metrics.weighted_f1),
        "ROC AUC": _cell(metrics.roc_auc),
    }


def _cell(value: float | None, interval: Interval | None = None, layout: str = ".3f") -> str:
    if value is None:
        return "n/a"
    bounds = f" [{interval[0]:{layout}},\N{NO-BREAK SPACE}{interval[1]:{layout}}]" if interval else ""
    return f"{value:{layout}}{bounds}".replace("-", "–")
