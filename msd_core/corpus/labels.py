"""Reads labels as people write them. A value that could mean either class is refused, never guessed."""

import re
import unicodedata

import pandas as pd

from msd_core import schema
from msd_core.corpus import headers
from msd_core.corpus.blanks import SPREADSHEET_ERRORS
from msd_core.corpus.formats.cells import LIST_SEPARATOR
from msd_core.corpus.formats.platforms import DISPUTED
from msd_core.corpus.messages import Notify, counted, first_place, listed_values
from msd_core.errors import UserError

_STRESS = ("stress", "stressed", "minority stress")
_POSITIVE = {"1", "true", "t", "yes", "y", "positive", "pos", "present", *_STRESS}
_NEGATIVE = {"0", "false", "f", "no", "n", "negative", "neg", "absent"} | {
    f"{negation} {stress}" for negation in ("no", "not", "non") for stress in _STRESS
}
_MISSING = {"", "na", "n/a", "nan", "null", "<na>", "?", "missing", DISPUTED}
_MISSING |= {"unlabelled", "unlabeled", "unknown", "unsure", "unclear", "skip", "skipped"}
# Beside a real negative these stand for an empty cell. Without one they may be the negative class.
_MAYBE_MISSING = {"none", "-1", "-9", "99", "-99", "999", "-999"}

_FACTOR_NAMED = {name: factor for factor, names in headers.FACTOR.items() for name in names}
# MiSSoM+'s composite label is 1 when any factor but these is.
_OUTSIDE_COMPOSITE = {"dysphoria", "coping"}


def read_labels(rows: pd.DataFrame, positive: str | None, notify: Notify) -> pd.DataFrame:
    """The `label` and factor columns as 1, 0 or missing, from the same columns of text in `rows`."""
    cells = rows[schema.LABEL]
    choices = {value: _choices(value) for value in cells.dropna().unique()}
    if positive is None:
        classes = _by_vocabulary(rows, choices)
    else:
        classes = _by_positive(cells, choices, positive, notify)
    labels = pd.DataFrame({schema.LABEL: cells.map(classes).astype("Int8")})
    if undecided := int((cells.notna() & labels[schema.LABEL].isna()).sum()):
        values = listed_values(cells[labels[schema.LABEL].isna()])
        notify(f"Kept as unlabelled: {counted(undecided, 'post')} whose label gives no one class ({values}).")
    named = {value: _factors(chosen) for value, chosen in choices.items()}
    for factor in schema.FACTORS:
        if factor in rows:
            labels[factor] = _read_factor(rows, factor)
        elif any(factor in factors for factors in named.values()):
            has_factor = cells.map({value: int(factor in factors) for value, factors in named.items()})
            labels[factor] = has_factor.astype("Int8").mask(labels[schema.LABEL].isna())
    return labels


def check_both_classes(labels: pd.Series, positive: str | None) -> None:
    if labels.nunique() == 1 and positive is None:
        only = "stress" if labels.max() == 1 else "no stress"
        remedy = ", or confirm the value for stress with --positive" if labels.max() == 1 else ""
        raise UserError(
            f"The labels have only one class: every labelled post is {only}, and an empty label is not read "
            f'as 0. Add the other class, import the posts as unlabelled with --label ""{remedy}.'
        )


def _word(value: str) -> str:
    word = unicodedata.normalize("NFKC", value).strip(" .!'\"*").casefold()
    if number := re.fullmatch(r"\+?(-?\d{1,9})(?:[.,]0{1,2}|\.0+|(?:[.,]0+)?e[+-]?0+)?", word):
        return str(int(number[1]))
    return " ".join(re.split(r"[\s_-]+", word)).strip()


def _choices(value: str) -> set[str]:
    """The labels in one cell: annotation tools allow several."""
    if value in SPREADSHEET_ERRORS:
        return set()
    # pandas writes a list to a CSV as ['stress', 'coping'].
    separators = f"[,{LIST_SEPARATOR}]" if value.startswith("[") else LIST_SEPARATOR
    return {_word(choice) for choice in re.split(separators, value.strip("[]"))} - _MISSING


def _factors(choices: set[str]) -> set[str]:
    return {_FACTOR_NAMED[name] for name in map(headers.normal, choices) if name in _FACTOR_NAMED}


def _by_vocabulary(rows: pd.DataFrame, choices: dict[str, set[str]]) -> dict[str, int | None]:
    has_negative = any(chosen & _NEGATIVE for chosen in choices.values())
    classes: dict[str, int | None] = {}
    for value, chosen in choices.items():
        factors = _factors(chosen)
        stress, none = bool(chosen & _POSITIVE or factors - _OUTSIDE_COMPOSITE), bool(chosen & _NEGATIVE)
        if not chosen or (stress and none) or (chosen == {"none"} and has_negative):
            classes[value] = None
        elif stress or none or factors:
            classes[value] = int(stress)
    unread = rows[rows[schema.LABEL].notna() & ~rows[schema.LABEL].isin(classes)]
    if not unread.empty:
        raise UserError(
            f"It is not clear which label means stress: the labels are {listed_values(rows[schema.LABEL])} "
            f"(see {first_place(unread)}). Give the value for stress with --positive, and every other class "
            "counts as no stress; or choose another column with --label."
        )
    return classes


def _by_positive(
    cells: pd.Series, choices: dict[str, set[str]], positive: str, notify: Notify
) -> dict[str, int | None]:
    word = _word(positive)
    # Excel writes TRUE where another of the files has 1.
    wanted = next((same for same in ({"1", "true", "yes"}, {"0", "false", "no"}) if word in same), {word})
    has_negative = any(chosen & _NEGATIVE for chosen in choices.values())
    classes: dict[str, int | None] = {}
    for value, chosen in choices.items():
        if wanted & (chosen | {_word(value)}):
            classes[value] = 1
        else:
            classes[value] = None if not chosen or (chosen <= _MAYBE_MISSING and has_negative) else 0
    if choices and 1 not in classes.values():
        raise UserError(f"No post has the label given to --positive. The labels are {listed_values(cells)}.")
    negatives = [value for value, label in classes.items() if label == 0]
    if len({_word(value) for value in negatives}) > 1:
        notify(f"These labels all count as no stress: {listed_values(cells[cells.isin(negatives)])}.")
    return classes


def _read_factor(rows: pd.DataFrame, factor: str) -> pd.Series:
    cells = rows[factor].mask(rows[factor].isin(SPREADSHEET_ERRORS))
    words = cells.map({value: _word(value) for value in cells.dropna().unique()})
    unread = rows[words.notna() & ~words.isin(_POSITIVE | _NEGATIVE | _MISSING | {"none"})]
    if not unread.empty:
        raise UserError(
            f"The column for the factor {schema.FACTORS[factor]} holds {listed_values(rows[factor])} "
            f"(see {first_place(unread)}). Use 1, 0 or an empty cell, or rename the column."
        )
    return words.map(dict.fromkeys(_POSITIVE, 1) | dict.fromkeys(_NEGATIVE, 0)).astype("Int8")
