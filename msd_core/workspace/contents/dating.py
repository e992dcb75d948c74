"""When a corpus's posts were written."""

from functools import lru_cache

import pandas as pd

from msd_core.corpus import dates
from msd_core.corpus.dates import AmbiguousDatesError as AmbiguousDatesError
from msd_core.corpus.messages import listed
from msd_core.errors import UserError
from msd_core.schema import METADATA_PREFIX
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus


def post_dates(corpus: Corpus, column: str | None = None, day_first: bool | None = None) -> pd.Series | None:
    """Each post's time, zoned as UTC and missing where unreadable, or None if no column dates the posts.

    The series is named after its column. Raises `AmbiguousDatesError` if `day_first` is needed.
    """
    column = column or default_date_column(corpus)
    if column is None:
        return None
    return _read(corpus, column.removeprefix(METADATA_PREFIX), day_first).copy(deep=False)


def default_date_column(corpus: Corpus) -> str | None:
    return next((name for name in date_columns(corpus) if not dates.is_about_another_time(name)), None)


@lru_cache(maxsize=12)
def date_columns(corpus: Corpus) -> tuple[str, ...]:
    """The headers of the columns that hold dates, the likeliest first."""
    return tuple(dates.date_columns(metadata_of(corpus)))


def lacks_dates(corpus: Corpus) -> str:
    """What to tell someone who needs the posts' dates, where `post_dates` finds none."""
    if others := date_columns(corpus):
        return (
            f"No column of the corpus '{corpus.name}' is plainly the date of posting. "
            f"Name one with --date-column: {listed(others)}."
        )
    return f"The corpus '{corpus.name}' has no column of dates. If it has, name it with --date-column."


def metadata_of(corpus: Corpus) -> pd.DataFrame:
    """The file's other columns, under their own headers."""
    posts = load_posts(corpus, metadata=True)
    metadata = posts.loc[:, posts.columns.str.startswith(METADATA_PREFIX)]
    return metadata.rename(columns=lambda name: name.removeprefix(METADATA_PREFIX))


@lru_cache(maxsize=12)
def _read(corpus: Corpus, column: str, day_first: bool | None) -> pd.Series:
    metadata = metadata_of(corpus)
    if column not in metadata:
        found = ", ".join(date_columns(corpus)) or "none"
        raise UserError(f"The corpus '{corpus.name}' has no column '{column}'. Its date columns: {found}.")
    return dates.read_dates(metadata[column], day_first).rename(column)
