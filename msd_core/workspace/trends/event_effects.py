"""The change in a trend around an event, such as a law."""

from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

import pandas as pd

from msd_core.corpus.dates import read_date
from msd_core.errors import UserError
from msd_core.evaluation.event import LEAST_BEFORE, Change, event_change
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.dating import lacks_dates, post_dates
from msd_core.workspace.trends.correcting import gather
from msd_core.workspace.trends.grouping import FACTOR, MONTH, PERIODS, meant_grouping
from msd_core.workspace.trends.rates import TrendOptions, trend

ASSOCIATION = (
    "This is an association. It does not show that the event caused a change: the season, other news or a "
    "shift in who posts could do the same."
)


@dataclass(frozen=True)
class EventEffect:
    day: pd.Timestamp
    by: str
    before: int  # Periods.
    after: int
    change: Change
    line: pd.Series  # The earlier trend, at the middle of each period.

    def as_dict(self) -> dict[str, Any]:
        periods = {"by": self.by, "periods_before": self.before, "periods_after": self.after}
        figures = {name: value for name, value in asdict(self.change).items() if name != "intercept"}
        return {"date": self.day.date().isoformat(), **periods, **figures}

    def describe(self) -> str:
        change = self.change
        verdict = "The rate rose above" if change.low > 0 else "The rate fell below"
        if change.low <= 0 <= change.high:
            verdict = "There is no clear change from"
        return (
            f"{verdict} its earlier trend after {self.day.day} {self.day:%B %Y}. It averaged "
            f"{change.observed:.1%}, where that trend leads to {change.expected:.1%}: "
            f"{100 * change.change:+.1f} percentage points (95% interval {100 * change.low:+.1f} to "
            f"{100 * change.high:+.1f}), from {self.before} {self.by}s before and {self.after} after."
        )


def event_day(event: str | date, day_first: bool | None = None) -> pd.Timestamp:
    return read_date(str(event), day_first).normalize()


def event_effect(
    workspace: Workspace, run: Run, corpus: Corpus, event: str | date, options: TrendOptions | None = None
) -> EventEffect:
    """By the options' period, or else by month.

    It draws only on whole periods that a trend shows, so moving the date reveals nothing about a day's posts.
    """
    options = options or TrendOptions()
    day = event_day(event, options.day_first)
    by = meant_grouping(corpus, options.by)
    if by == FACTOR:
        raise UserError("An event is about one rate. Leave out --by factor, and name one with --factor.")
    if post_dates(corpus, options.date_column, options.day_first) is None:
        raise UserError(lacks_dates(corpus))
    found = trend(workspace, run, corpus, replace(options, by=by if by in PERIODS else MONTH))
    periods = found.groups
    before, after = periods[periods["end"] <= day], periods[periods["start"] >= day]
    if len(before) < LEAST_BEFORE or after.empty:
        raise UserError(
            f"A change needs {LEAST_BEFORE} whole {found.by}s before the event and 1 after, each large "
            f"enough to show. {day:%Y-%m-%d} has {len(before)} before and {len(after)} after. "
            f"Check the date, or group by {'week' if found.by == MONTH else 'month'}."
        )
    change = event_change(
        before, after, gather(workspace, run, corpus, found.target, options.use_labels).rates
    )
    middles = periods["start"] + (periods["end"] - periods["start"]) / 2
    line = pd.Series(change.intercept + change.slope * periods.index.to_numpy(), middles).clip(0, 1)
    return EventEffect(day, found.by, len(before), len(after), change, line)
