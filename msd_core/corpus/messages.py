"""Parts of the sentences that the importer says to users."""

from collections.abc import Callable, Iterable

import pandas as pd

Notify = Callable[[str], None]

_MOST_LISTED = 12


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_name(value: str) -> bool:
    """Whether a value reads like a header or a class. Anything else may be a post, and is never quoted."""
    return len(value) <= 40 and len(value.split()) <= 3 and "@" not in value and "\n" not in value


def listed(values: Iterable[str]) -> str:
    values = list(values)
    shown = [f"'{value}'" for value in values if is_name(value)][:_MOST_LISTED]
    if hidden := len(values) - len(shown):
        shown.append(f"{hidden:,} not shown")
    return ", ".join(shown)


def listed_values(column: pd.Series) -> str:
    """A column's values, unless they are so many or so long that it may be a column of posts."""
    values = sorted(column.dropna().unique())
    if len(values) <= _MOST_LISTED and all(map(is_name, values)):
        return listed(values)
    return counted(len(values), "different value")


def first_place(rows: pd.DataFrame) -> str:
    return f"row {rows['row'].iloc[0]} of {rows['file'].iloc[0]}"
