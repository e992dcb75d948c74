"""The ways to divide a corpus for a trend."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from msd_core.corpus import headers
from msd_core.corpus.messages import listed
from msd_core.errors import UserError
from msd_core.evaluation.anonymity import people_of
from msd_core.schema import METADATA_PREFIX
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus
from msd_core.workspace.contents.dating import (
    date_columns,
    default_date_column,
    lacks_dates,
    metadata_of,
    post_dates,
)

MONTH, WEEK = PERIODS = ("month", "week")
COMMUNITY, FACTOR, ALL = "community", "factor", "all"

_OWN = (*PERIODS, COMMUNITY, FACTOR, ALL)
_MOST_VALUES = 60
_FIRST_MONDAY = pd.Timestamp("1969-12-29", tz="UTC")


@dataclass(frozen=True)
class Grouping:
    by: str
    numbers: pd.Series  # Each post's group, or NaN. Periods are numbered from 1970.
    names: dict[int, str]
    date_column: str | None = None  # For periods.


@lru_cache(maxsize=12)
def grouping_choices(corpus: Corpus) -> tuple[str, ...]:
    """What is worth offering, the default first. A column named like a grouping of ours has a prefix."""
    columns = [
        METADATA_PREFIX * (str(name).lower() in _OWN) + str(name)
        for name, values in _undated_columns(corpus).select_dtypes(exclude="float").items()
        if 1 < values.nunique() <= _MOST_VALUES
    ]
    periods = PERIODS if date_columns(corpus) else ()
    places = [COMMUNITY] if load_posts(corpus)[COMMUNITY].notna().any() else []
    leading = [*periods, *places, ALL] if default_date_column(corpus) else [*places, ALL, *periods]
    return tuple(dict.fromkeys([*leading, *columns]))


def meant_grouping(corpus: Corpus, by: str | None) -> str:
    """What a user means by `by`: one of our own groupings in any case, unless a column is spelt just so."""
    if not by:
        return grouping_choices(corpus)[0]
    if by in _OWN or by.lower() not in _OWN:
        return by
    return METADATA_PREFIX + by if by in _undated_columns(corpus) else by.lower()


@lru_cache(maxsize=12)
def group_posts(corpus: Corpus, by: str, date_column: str | None, day_first: bool | None) -> Grouping:
    """`by` is what `meant_grouping` gives."""
    posts = load_posts(corpus)
    if by in PERIODS and (dates := post_dates(corpus, date_column, day_first)) is not None:
        return _by_period(dates, by)
    if by == ALL:
        return Grouping(ALL, pd.Series(0.0, posts.index), {0: "All posts"})
    table, wanted = impersonal_columns(corpus), by.removeprefix(METADATA_PREFIX)
    for name in (COMMUNITY, "split", "label_source"):
        if posts[name].notna().any() and not (by != wanted and wanted in table):
            table[name] = posts[name]
    if headers.normal(wanted) in headers.AUTHOR:
        raise UserError("A rate for each author would not be anonymous. Give --by another column.")
    spellings = [headers.normal(wanted), *[COMMUNITY] * (headers.normal(wanted) in headers.COMMUNITY)]
    found = [wanted] if wanted in table else headers.matching(table.columns, spellings)
    if not found:
        lack = lacks_dates(corpus) if by in PERIODS else f"The corpus '{corpus.name}' has no column '{by}'."
        choices = [
            choice for choice in grouping_choices(corpus) if choice not in PERIODS or by not in PERIODS
        ]
        raise UserError(f"{lack} --by can be: {listed(choices)}.")
    numbers, values = pd.factorize(table[found[0]], sort=True)
    known = pd.Series(numbers, posts.index).where(numbers >= 0)
    return Grouping(found[0], known, dict(enumerate(map(str, values))))


@lru_cache(maxsize=6)
def people_in(corpus: Corpus) -> pd.Series:
    """A number for each post's writer. A column of authors counts even if the import gave it no role."""
    posts, metadata = load_posts(corpus), metadata_of(corpus)
    spare = headers.matching(metadata.columns, headers.AUTHOR)
    authors = metadata[spare[0]] if spare and not posts["author"].count() else posts["author"]
    return people_of(authors, posts["text_key"])


def period_numbers(dates: pd.Series, period: str) -> pd.Series:
    if period == WEEK:
        return ((dates - _FIRST_MONDAY).dt.days // 7).astype(float)
    return ((dates.dt.year - 1970) * 12 + dates.dt.month - 1).astype(float)


def period_start(number: int, period: str) -> pd.Timestamp:
    if period == WEEK:
        return _FIRST_MONDAY + pd.Timedelta(weeks=number)
    return pd.Timestamp(np.datetime64(number, "M"), tz="UTC")


def impersonal_columns(corpus: Corpus) -> pd.DataFrame:
    """The file's other columns, less any that names the author."""
    metadata = metadata_of(corpus)
    return metadata.drop(columns=headers.matching(metadata.columns, headers.AUTHOR))


def _undated_columns(corpus: Corpus) -> pd.DataFrame:
    return impersonal_columns(corpus).drop(columns=list(date_columns(corpus)), errors="ignore")


def _by_period(dates: pd.Series, period: str) -> Grouping:
    if dates.isna().all():
        raise UserError(f"No date in the column '{dates.name}' can be read. Name another with --date-column.")
    numbers, layout = period_numbers(dates, period), "%Y-%m-%d" if period == WEEK else "%Y-%m"
    names = {n: period_start(n, period).strftime(layout) for n in map(int, numbers.dropna().unique())}
    return Grouping(period, numbers, names, str(dates.name))
