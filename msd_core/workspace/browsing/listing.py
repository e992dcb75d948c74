"""Search, filter, sort and count posts, with or without a run's predictions."""

import re
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

import pandas as pd

from msd_core.corpus.cores import matching
from msd_core.evaluation.bands import Band
from msd_core.evaluation.predictions import column
from msd_core.schema import FACTORS, LABEL, SPLITS, UNASSIGNED


class Label(StrEnum):
    STRESS = "Stress"
    NO_STRESS = "No stress"
    UNLABELLED = "Unlabelled"


class Outcome(StrEnum):
    RIGHT = "Right"
    WRONG = "Wrong"
    MISSED = "Missed"
    FALSE_ALARM = "False alarm"


class Mark(StrEnum):
    FOLLOW_UP = "I marked for follow-up"
    NOTED = "I wrote a note"
    AGREED = "I agree"
    DISAGREED = "I disagree"
    DISPUTED = "Anyone disagrees"


class Order(StrEnum):
    MOST_LIKELY = "Most likely first"
    LEAST_LIKELY = "Least likely first"
    LEAST_SURE = "Least sure first"
    CORPUS = "As imported"
    LONGEST = "Longest first"
    SHORTEST = "Shortest first"


ORDERS_WITHOUT_A_RUN = (Order.CORPUS, Order.LONGEST, Order.SHORTEST)
_UNANSWERED = [Band.CANNOT_JUDGE, Band.NO_ANSWER, Band.NOT_SCORED]
_BAND_RANKS = {
    Order.MOST_LIKELY: [Band.LIKELY, Band.UNCERTAIN, Band.UNLIKELY, *_UNANSWERED],
    Order.LEAST_LIKELY: [Band.UNLIKELY, Band.UNCERTAIN, Band.LIKELY, *_UNANSWERED],
}


@dataclass(frozen=True)
class Filters:
    """None lets every post through."""

    search: str = ""
    flagged: bool | None = None
    label: Label | None = None
    outcome: Outcome | None = None
    split: str | None = None
    community: str | None = None
    factor: str | None = None  # One that is labelled.
    trained_on: bool = False  # Whether to keep the posts that the run trained on.
    order: Order = Order.CORPUS
    band: Band | None = None
    found: str | None = None  # A factor that the run finds.
    since: date | None = None  # Both days count. They need a `date` column.
    until: date | None = None
    mark: Mark | None = None  # It needs the columns of `reading.with_feedback`.

    @property
    def about_labels(self) -> bool:
        return any((self.label, self.outcome, self.split, self.factor))


@dataclass(frozen=True)
class Selection:
    posts: pd.DataFrame
    hidden: int  # Posts that match, but that the run trained on.


def search_pattern(search: str) -> str:
    """A regular expression for the search as typed, whatever its quotation marks and spacing."""
    pattern = r"\s+".join(map(re.escape, search.split()))
    return re.sub('["“”]', '["“”]', re.sub("['‘’]", "['‘’]", pattern))


def select_posts(posts: pd.DataFrame, filters: Filters) -> Selection:
    passes = _passes(posts, filters)
    if pattern := search_pattern(filters.search):
        passes &= matching(posts["text"], pattern) | (posts["post_id"] == filters.search.strip())
    # A post that someone has marked is theirs to find again, under any run.
    keep_all = filters.trained_on or filters.mark or "trained_on" not in posts
    kept = posts[passes if keep_all else passes & ~posts["trained_on"]]
    return Selection(_sorted(kept, filters.order, filters.found), hidden=int(passes.sum()) - len(kept))


def split_choices(posts: pd.DataFrame) -> list[str]:
    present = set(posts["split"].unique())
    return [split for split in (*SPLITS, UNASSIGNED) if split in present]


def community_choices(posts: pd.DataFrame) -> list[str]:
    """The largest first."""
    return posts["community"].value_counts().index.tolist()


def factor_choices(posts: pd.DataFrame) -> dict[str, str]:
    """The factors that the corpus labels, each with its title."""
    return {factor: title for factor, title in FACTORS.items() if factor in posts}


def found_choices(posts: pd.DataFrame) -> dict[str, str]:
    """The factors that the run looks for, each with its title."""
    return {factor: title for factor, title in FACTORS.items() if column("found", factor) in posts}


def found_counts(posts: pd.DataFrame) -> dict[str, int]:
    return {factor: int(posts[column("found", factor)].sum()) for factor in found_choices(posts)}


def band_counts(posts: pd.DataFrame) -> dict[Band, int]:
    """Of the bands that hold a post."""
    counts = posts["band"].value_counts().to_dict() if "band" in posts else {}
    return {band: int(counts[band]) for band in Band if counts.get(band)}


def _passes(posts: pd.DataFrame, filters: Filters) -> pd.Series:
    label = posts[LABEL]
    tests = []
    if filters.flagged is not None:
        tests.append(posts["flagged"] == int(filters.flagged))
    if filters.label:
        classes = {Label.STRESS: label == 1, Label.NO_STRESS: label == 0, Label.UNLABELLED: label.isna()}
        tests.append(classes[filters.label])
    if filters.outcome:
        error = posts["flagged"] - label
        outcomes = {
            Outcome.RIGHT: error == 0,
            Outcome.WRONG: error != 0,
            Outcome.MISSED: error == -1,
            Outcome.FALSE_ALARM: error == 1,
        }
        tests.append(outcomes[filters.outcome])
    if filters.split:
        tests.append(posts["split"] == filters.split)
    if filters.community:
        tests.append(posts["community"] == filters.community)
    if filters.factor:
        tests.append(posts[filters.factor] == 1)
    if filters.band:
        tests.append(posts["band"] == filters.band)
    if filters.found:
        tests.append(posts[column("found", filters.found)] == 1)
    if filters.since:
        tests.append(posts["date"] >= pd.Timestamp(filters.since, tz="UTC"))
    if filters.until:
        tests.append(posts["date"].dt.floor("D") <= pd.Timestamp(filters.until, tz="UTC"))
    if filters.mark:
        tests.append(_marked(posts, filters.mark))
    passes = pd.Series(True, posts.index)
    for test in tests:
        passes &= test.fillna(False).astype(bool)
    return passes


def _marked(posts: pd.DataFrame, mark: Mark) -> pd.Series:
    if mark in (Mark.AGREED, Mark.DISAGREED):
        return posts["agrees"] == int(mark == Mark.AGREED)
    if mark == Mark.NOTED:
        return posts["my_note"] != ""
    return posts["follow_up" if mark == Mark.FOLLOW_UP else "disputed"]


def _sorted(posts: pd.DataFrame, order: Order, factor: str | None) -> pd.DataFrame:
    """Someone who asks for a factor wants its clearest posts first, not those with the most stress."""
    if order == Order.CORPUS:
        return posts
    if order in (Order.LONGEST, Order.SHORTEST):
        key: pd.Series = posts["text"].str.len()
    else:
        chance, flagged = (posts[column(name, factor or LABEL)] for name in ("probability", "flagged"))
        key = chance.astype(float).fillna(flagged.astype(float))
        key = (key - 0.5).abs() if order == Order.LEAST_SURE else key
    keys = pd.DataFrame({"key": -key if order in (Order.MOST_LIKELY, Order.LONGEST) else key})
    if "band" in posts and order in _BAND_RANKS and not factor:
        keys.insert(0, "band", posts["band"].cat.reorder_categories(_BAND_RANKS[order]).cat.codes)
    return posts.loc[keys.sort_values(keys.columns.tolist(), kind="stable").index]
