"""Narrows a file to some subreddits and days, batch by batch as it streams."""

import re
from collections.abc import Callable
from datetime import date

import pandas as pd

from msd_core.corpus import dates, headers
from msd_core.corpus.blanks import NO_VALUE
from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError

_WHOLE_DAY = re.compile(r"\d{8,}|\w+\W+\w+\W+\w")


def check_filters(options: ImportOptions) -> None:
    start, end = _period(options)
    if start and end and start >= end:
        raise UserError("The day given to --since is after the one given to --until. Swap them.")


def line_screen(options: ImportOptions) -> Callable[[str], bool]:
    """False for a line of JSON that names none of the subreddits, as nearly all of a dump's do not."""
    wanted = _subreddit_names(pd.Series(options.subreddits, dtype="str")).tolist()
    # JSON may escape any other character.
    if not wanted or not all(re.fullmatch(r"[a-z0-9_]+", name) for name in wanted):
        return lambda line: True
    return lambda line: any(map(line.lower().__contains__, wanted))


def apply_filters(batch: pd.DataFrame, options: ImportOptions) -> pd.DataFrame:
    """The rows that pass. A row that does not give its subreddit or date cannot pass a filter on it."""
    if options.subreddits:
        wanted = _subreddit_names(pd.Series(options.subreddits, dtype="str"))
        batch = batch[_subreddit_names(_column(batch, headers.COMMUNITY)).isin(wanted)]
    if (options.since or options.until) and len(batch):
        times = _times(_column(batch, headers.CREATED), options.day_first)
        start, end = _period(options)
        keep = times.notna()
        if start:
            keep &= times >= start
        if end:
            keep &= times < end
        batch = batch[keep]
    return batch


def _column(batch: pd.DataFrame, names: tuple[str, ...]) -> pd.Series:
    found = headers.matching(batch.columns, names)
    return batch[found[0]].str.strip() if found else pd.Series("", index=batch.index, dtype="str")


def _subreddit_names(names: pd.Series) -> pd.Series:
    return names.str.strip().str.lower().str.replace("^/?r/", "", regex=True)


def _period(options: ImportOptions) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
    start = _day(options.since, "--since", options.day_first) if options.since else None
    last = _day(options.until, "--until", options.day_first) if options.until else None
    return start, last and last + pd.Timedelta(days=1)


def _day(value: date | str, flag: str, day_first: bool | None) -> pd.Timestamp:
    time = dates.read_dates(pd.Series([str(value)]), day_first).iloc[0]
    # "July 2024" reads as its first day, which as --until would drop the rest of the month.
    if pd.isna(time) or not _WHOLE_DAY.search(str(value)):
        raise UserError(f"The value of {flag} must be a day, such as 2024-07-01.")
    return pd.Timestamp(time).normalize()


def _times(cells: pd.Series, day_first: bool | None) -> pd.Series:
    times = dates.read_dates(cells, day_first)
    unread = times.isna() & ~cells.isin([*NO_VALUE, "0"])
    if unread.any():
        raise UserError(
            f"The date on row {unread.idxmax()} is in a form that --since and --until cannot read. "
            "Write dates as 2024-07-01, or as seconds since 1970."
        )
    return times
