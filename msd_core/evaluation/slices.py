"""Errors within parts of a corpus: by community, by length, by any column."""

from dataclasses import dataclass

import pandas as pd

from msd_core.evaluation.bootstrap import Interval, intervals
from msd_core.evaluation.metrics import count_cells, rates
from msd_core.evaluation.proportions import FEWEST, Share, share_of
from msd_core.schema import LABEL

MOST_SLICES = 12
OTHERS, NOT_GIVEN = "(all other values)", "(not given)"

_RANGES = 4


@dataclass(frozen=True)
class Slice:
    name: str
    false_alarms: Share  # Of its posts labelled no stress.
    misses: Share  # Of its posts labelled stress.
    f1: float | None  # None unless it has enough posts labelled stress.
    f1_interval: Interval | None
    abstained: int  # These count in none of its figures.

    @property
    def n(self) -> int:
        return self.false_alarms.whole + self.misses.whole + self.abstained


def measure_slice(name: str, posts: pd.DataFrame) -> Slice:
    """`posts` have `label`, `group` and `flagged`, which is missing where the run abstained."""
    answered = posts[posts["flagged"].notna()]
    stress, flagged = answered[LABEL].to_numpy(dtype=bool), answered["flagged"].to_numpy(dtype=bool)
    groups, enough = answered["group"].to_numpy(), stress.sum() >= FEWEST
    return Slice(
        name=name,
        false_alarms=share_of(flagged[~stress], groups[~stress]),
        misses=share_of(~flagged[stress], groups[stress]),
        f1=float(rates(count_cells(stress, flagged))["f1"]) if enough else None,
        f1_interval=intervals(stress, flagged, groups)["f1"] if enough else None,
        abstained=len(posts) - len(answered),
    )


def measure_slices(posts: pd.DataFrame, values: pd.Series) -> list[Slice]:
    """A slice for each part that `cut` makes of `values`, which has the index of `posts`."""
    parts = posts[[LABEL, "flagged", "group"]].groupby(cut(values), observed=True)
    return [measure_slice(str(name), part) for name, part in parts]


def cut(values: pd.Series) -> pd.Series:
    """Ordered parts: quartiles of dates or of many numbers, and otherwise the commonest values.

    A value that few posts share is never named, since it could be a title or point to one person.
    """
    known = values.dropna()
    is_number = pd.api.types.is_numeric_dtype(known)
    if pd.api.types.is_datetime64_any_dtype(known) or (is_number and known.nunique() > MOST_SLICES):
        names = _quartiles(known)
    else:
        counts = known.value_counts()
        common = counts[counts >= FEWEST].head(MOST_SLICES).index
        names = {value: str(value) for value in (sorted(common) if is_number else common)}
    parts = known.map(names).astype(object).fillna(OTHERS).reindex(values.index, fill_value=NOT_GIVEN)
    return parts.astype(pd.CategoricalDtype(list(dict.fromkeys([*names.values(), OTHERS, NOT_GIVEN]))))


def _quartiles(known: pd.Series) -> dict[object, str]:
    """The name of each value's range. Equal values stay together."""
    names: dict[object, str] = {}
    for _, part in known.groupby((known.rank(method="min") - 1) * _RANGES // len(known)):
        ends = dict.fromkeys(map(_written, (part.min(), part.max())))
        names |= dict.fromkeys(part.unique(), " to ".join(ends))
    return names


def _written(value: pd.Timestamp | float) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    return f"{value:,.0f}" if value % 1 == 0 else f"{value:,.10g}" if abs(value) > 100 else f"{value:.4g}"
