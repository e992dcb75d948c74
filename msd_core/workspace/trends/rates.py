"""Corrected rates of stress, by period or by group."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from msd_core.corpus import headers
from msd_core.errors import UserError
from msd_core.evaluation.anonymity import LEAST_PEOPLE, publishable
from msd_core.evaluation.prevalence import group_rates
from msd_core.models.progress import Listener
from msd_core.schema import FACTORS, LABEL
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.predictions import has_scored
from msd_core.workspace.modelling.scoring import score_corpus
from msd_core.workspace.trends.correcting import CannotCorrectError, Correction, Evidence, gather
from msd_core.workspace.trends.grouping import (
    ALL,
    FACTOR,
    Grouping,
    group_posts,
    meant_grouping,
    period_start,
)
from msd_core.workspace.trends.notes import counting_notes, merge_notes, omission_notes

# `n` is all of a group's posts, and `counted` those that its rates rest on.
COLUMNS = ["group", "n", "raw", "estimate", "low", "high", "counted"]
_FACTS = ("target", "by", "date_column", "hidden_groups", "left_out", "notes", "warnings")


@dataclass(frozen=True)
class TrendOptions:
    by: str | None = None  # "month", "week", "community", "factor", "all" or a column. None picks one.
    factor: str | None = None  # In place of minority stress as a whole.
    date_column: str | None = None
    day_first: bool | None = None
    use_labels: bool = True


@dataclass(frozen=True)
class Trend:
    target: str
    by: str
    date_column: str | None  # Set if the groups are periods, and then each also has its `start` and `end`.
    groups: pd.DataFrame  # `COLUMNS`, for the groups that may be shown.
    hidden_groups: int
    left_out: dict[str, int]  # Posts, by reason.
    correction: Correction | None  # None if no post needed one, or if each factor has its own.
    notes: tuple[str, ...]  # How the posts were counted, in words.
    warnings: tuple[str, ...]

    def table(self) -> pd.DataFrame:
        return self.groups[COLUMNS].reset_index(drop=True)

    def as_dict(self) -> dict[str, Any]:
        table = self.table().astype(object)
        return {
            "groups": table.where(table.notna(), None).to_dict("records"),
            **{name: getattr(self, name) for name in _FACTS},
            "error_rates": self.correction and self.correction.as_dict(),
        }


def trend(
    workspace: Workspace,
    run: Run,
    corpus: Corpus,
    options: TrendOptions | None = None,
    listener: Listener | None = None,
) -> Trend:
    """Scores the corpus first, if the run has not. Raises `CannotCorrectError` if the run is too weak."""
    options = options or TrendOptions()
    by = meant_grouping(corpus, options.by)
    by_factor = by == FACTOR
    target = _target(run, options.factor, by_factor)
    # Before scoring, so that a mistake in the options costs no wait.
    group_posts(corpus, ALL if by_factor else by, options.date_column, options.day_first)
    if not has_scored(workspace, run, corpus):
        score_corpus(workspace, run, corpus, listener)
    if by_factor:
        return _across_factors(workspace, run, corpus, options)
    return _trend(workspace, run, corpus, target, replace(options, by=by, factor=None))


def factor_trends(
    workspace: Workspace, run: Run, corpus: Corpus, options: TrendOptions
) -> tuple[dict[str, Trend], list[str]]:
    """The trend of each factor that can be corrected, and why any other cannot."""
    trends, refusals = {}, []
    for factor in run.targets[1:]:
        try:
            trends[factor] = trend(workspace, run, corpus, replace(options, factor=factor))
        except CannotCorrectError as error:
            refusals.append(f"{FACTORS[factor]}: {error}")
    return trends, refusals


def _target(run: Run, factor: str | None, by_factor: bool) -> str:
    factors = run.targets[1:]
    if (factor or by_factor) and not factors:
        raise UserError(
            f"The run '{run.name}' finds no factors. Train one on posts that are labelled with them."
        )
    if factor is None:
        return LABEL
    if by_factor:
        raise UserError("--by factor gives every factor. Leave out --factor, or group by something else.")
    for name in factors:
        if headers.normal(factor) in headers.FACTOR[name]:
            return name
    raise UserError(f"The run '{run.name}' has no factor '{factor}'. Choose from: {', '.join(factors)}.")


@lru_cache(maxsize=32)
def _trend(workspace: Workspace, run: Run, corpus: Corpus, target: str, options: TrendOptions) -> Trend:
    grouping = group_posts(corpus, options.by, options.date_column, options.day_first)
    evidence = gather(workspace, run, corpus, target, options.use_labels)
    numbers = grouping.numbers[evidence.posts.index]
    used = publishable(numbers, evidence.posts["person"], evidence.posts["text_key"])
    posts = evidence.posts[used]
    groups = _rates(posts, numbers[used].astype(int), grouping, evidence)
    ungrouped = "unreadable_date" if grouping.date_column else "no_group"
    shown = numbers.isin(groups.index)
    counts = evidence.left_out | {
        ungrouped: numbers.isna().sum(),
        "hidden_group": (numbers.notna() & ~shown).sum(),
        "anonymity": (shown & ~used).sum(),
    }
    left_out = {reason: int(count) for reason, count in counts.items() if count}
    hidden = len(grouping.names) - len(groups)
    return Trend(
        target=target,
        by=grouping.by,
        date_column=grouping.date_column,
        groups=groups,
        hidden_groups=hidden,
        left_out=left_out,
        correction=evidence.correction,
        notes=(*counting_notes(posts["label"], evidence.correction), *omission_notes(left_out, hidden)),
        warnings=evidence.correction.warnings if evidence.correction else (),
    )


def _rates(posts: pd.DataFrame, numbers: pd.Series, grouping: Grouping, evidence: Evidence) -> pd.DataFrame:
    if posts.empty:
        return pd.DataFrame(columns=[*COLUMNS, "start", "end"])
    groups = group_rates(posts["label"], posts["score"], posts["group"], numbers, evidence.rates)
    # A run may have answered for only a few of a group's labelled posts.
    answered = posts["person"].where(posts["flagged"].notna()).groupby(numbers).nunique()
    groups["raw"] = posts["flagged"].groupby(numbers).mean().where(answered >= LEAST_PEOPLE)
    groups["group"] = groups.index.map(grouping.names)
    groups["n"] = grouping.numbers.dropna().astype(int).value_counts()
    if grouping.date_column:
        groups["start"] = [period_start(number, grouping.by) for number in groups.index]
        groups["end"] = [period_start(number + 1, grouping.by) for number in groups.index]
    return groups


def _across_factors(workspace: Workspace, run: Run, corpus: Corpus, options: TrendOptions) -> Trend:
    trends, refusals = factor_trends(workspace, run, corpus, replace(options, by=ALL))
    if not trends:
        raise CannotCorrectError("\n".join(refusals))
    rows = [found.groups.assign(group=FACTORS[factor]) for factor, found in trends.items()]
    # A post may have a label for one factor and not for another.
    left_out = pd.DataFrame([found.left_out for found in trends.values()]).max()
    return Trend(
        target=FACTOR,
        by=FACTOR,
        date_column=None,
        groups=pd.concat(rows, ignore_index=True),
        hidden_groups=sum(found.hidden_groups for found in trends.values()),
        left_out={str(reason): int(count) for reason, count in left_out.items()},
        correction=None,
        notes=merge_notes({factor: found.notes for factor, found in trends.items()}),
        warnings=(*merge_notes({factor: found.warnings for factor, found in trends.items()}), *refusals),
    )
