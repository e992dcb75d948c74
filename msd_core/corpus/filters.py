"""Narrows a file to some subreddits and days, batch by batch as it streams."""

from datetime import date

import pandas as pd

from msd_core.corpus import headers
from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError

# As seconds since 1970 this is the year 5138, so a larger number counts milliseconds.
_MILLISECONDS_FROM = 1e11


def apply_filters(batch: pd.DataFrame, options: ImportOptions) -> pd.DataFrame:
    """The rows that pass. A row that does not give its subreddit or date cannot pass a filter on it."""
    if options.subreddits:
        wanted = _subreddit_names(pd.Series(options.subreddits, dtype="str"))
        batch = batch[_subreddit_names(_column(batch, headers.COMMUNITY)).isin(wanted)]
    if options.since or options.until:
        times = _times(_column(batch, headers.CREATED))
        keep = times.notna()
        if options.since:
            keep &= times >= _day(options.since, "--since")
        if options.until:
            keep &= times < _day(options.until, "--until") + pd.Timedelta(days=1)
        batch = batch[keep]
    return batch


def _column(batch: pd.DataFrame, names: tuple[str, ...]) -> pd.Series:
    found = headers.matching(batch.columns, names)
    return batch[found[0]].str.strip() if found else pd.Series("", index=batch.index, dtype="str")


def _subreddit_names(names: pd.Series) -> pd.Series:
    return names.str.strip().str.lower().str.replace("^/?r/", "", regex=True)


def _day(value: date | str, flag: str) -> pd.Timestamp:
    try:
        day = date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise UserError(f"{flag} takes a date such as 2024-07-01.") from None
    return pd.Timestamp(day.year, day.month, day.day, tz="UTC")


def _times(cells: pd.Series) -> pd.Series:
    epochs = cells.str.fullmatch(r"\d{9,13}(\.\d*)?")
    numbers = cells.where(epochs).astype(float)
    seconds = numbers.where(numbers < _MILLISECONDS_FROM, numbers / 1000).floordiv(1)
    written = pd.to_datetime(cells.mask(epochs), format="ISO8601", utc=True, errors="coerce")
    times = pd.to_datetime(seconds, unit="s", utc=True).dt.as_unit("us").fillna(written.dt.as_unit("us"))
    unread = times.isna() & (cells != "")
    if unread.any():
        raise UserError(
            f"The date on row {unread.idxmax()} is in a form that --since and --until cannot read for sure. "
            "Write dates as 2024-07-01, or as seconds since 1970."
        )
    return times
