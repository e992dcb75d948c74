"""Coding's tables for a paper. None holds a post's text."""

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.study.tables import Table
from msd_core.study.typesetting import as_long_latex
from msd_core.workspace.coding.agreement import ALL_CATEGORIES, EVERYONE
from msd_core.workspace.coding.analysis import Analysis


def error_latex(analysis: Analysis) -> str:
    table = analysis.table
    cells = pd.DataFrame(
        {
            "Category": table["name"],
            "Description": table["definition"],
            "Posts": [f"{n} ({share:.0%})" for n, share in zip(table["posts"], table["share"], strict=True)],
            "FN": table["missed"].astype("str"),
            "FP": table["false_alarms"].astype("str"),
            "Example (paraphrased)": table["example"],
        }
    ).replace(r"\s+", " ", regex=True)
    title = (
        f"Error categories of {analysis.run.name if analysis.run else 'all runs'} on {analysis.corpus.name}"
    )
    note = (
        f"Settled codes of {counted(analysis.posts, 'misclassified post')}, each of which may have several "
        "categories. FN: false negatives. FP: false positives."
    )
    if analysis.corpus.fictional:
        note += " The posts are fictional and model-labelled."
    if table["example"].eq("").all():
        return as_long_latex([Table(title, note, cells.iloc[:, :-1])], [0.2, 0.49, 0.15, 0.08, 0.08])
    return as_long_latex([Table(title, note, cells)], [0.16, 0.28, 0.15, 0.08, 0.08, 0.25])


def agreement_latex(table: pd.DataFrame) -> str:
    """`table` is the agreement export."""
    numbers = table[["value", "low", "high"]].map("{:.2f}".format, na_action="ignore").astype("str")
    cells = (
        table[["statistic", "coders", "category", "posts"]]
        .astype("str")
        .assign(value=numbers["value"], interval=numbers["low"] + " to " + numbers["high"])
    )
    # Every pair in every category would run to many pages.
    kept = (table["coders"] == EVERYONE) | (table["category"] == ALL_CATEGORIES)
    rounds = cells[kept].fillna("n/a").rename(columns=str.capitalize).groupby(table["round"], sort=False)
    note = "Independent first-pass codes, with 95% bootstrap intervals."
    tables = [Table(f"Agreement in {name}", note, own) for name, own in rounds]
    return as_long_latex(tables, [0.21, 0.19, 0.2, 0.1, 0.11, 0.19])


def codes_latex(table: pd.DataFrame) -> str:
    """`table` is the export of codes or of their history."""
    cells = table[["post_id", "kind", "coder", "status", "categories"]].fillna("")
    cells.columns = pd.Index(["Post", "Kind", "Coder", "Status", "Categories"])
    rounds = cells.groupby(table["round"], sort=False)
    tables = [Table(f"Codes in {name}", f"{counted(len(own), 'row')}.", own) for name, own in rounds]
    return as_long_latex(tables, [0.2, 0.14, 0.18, 0.18, 0.3])
