"""Search, filter, sort and count posts, with or without a run's predictions."""

import re
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from msd_core.evaluation.metrics import Metrics, measure
from msd_core.evaluation.predictions import column
from msd_core.schema import FACTORS, LABEL, SPLITS, UNASSIGNED
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.predictions import has_scored, prediction_table
from msd_core.workspace.runs import list_runs


class Label(StrEnum):
    STRESS = "Stress"
    NO_STRESS = "No stress"
    UNLABELLED = "Unlabelled"


class Outcome(StrEnum):
    RIGHT = "Right"
    WRONG = "Wrong"
    MISSED = "Missed"
    FALSE_ALARM = "False alarm"


class Order(StrEnum):
    MOST_LIKELY = "Most likely first"
    LEAST_LIKELY = "Least likely first"
    LEAST_SURE = "Least sure first"
    CORPUS = "As imported"
    LONGEST = "Longest first"
    SHORTEST = "Shortest first"


ORDERS_WITHOUT_A_RUN = (Order.CORPUS, Order.LONGEST, Order.SHORTEST)


@dataclass(frozen=True)
class Filters:
    """None lets every post through."""

    search: str = ""
    flagged: bool | None = None
    label: Label | None = None
    outcome: Outcome | None = None
    split: str | None = None
    community: str | None = None
    factor: str | None = None  # A key of `factor_choices`.
    trained_on: bool = False  # Whether to keep the posts that the run trained on.
    order: Order = Order.CORPUS

    @property
    def picks_a_subgroup(self) -> bool:
        """Whether it narrows the posts without regard to their flags, so that the share flagged is news."""
        narrows = any((self.search, self.label, self.split, self.community, self.factor))
        return narrows and self.flagged is None and self.outcome is None


@dataclass(frozen=True)
class Selection:
    posts: pd.DataFrame
    hidden: int  # Posts that match, but that the run trained on.


@dataclass(frozen=True)
class Rates:
    """Of the posts that a run did not train on."""

    posts: int
    flagged: int
    metrics: Metrics  # Of those that have a label.
    left_out: int


def runs_for(workspace: Workspace, corpus: Corpus) -> list[Run]:
    """Every run: the corpus's own, then those that have scored it, and the demo's last. Newest first."""
    return sorted(
        list_runs(workspace),
        key=lambda run: (
            run.corpus.id != corpus.id,
            not has_scored(workspace, run, corpus),
            run.corpus.fictional,
        ),
    )


def search_pattern(search: str) -> str:
    """A regular expression for the search as typed, whatever its quotation marks and spacing."""
    pattern = r"\s+".join(map(re.escape, search.split()))
    return re.sub('["“”]', '["“”]', re.sub("['‘’]", "['‘’]", pattern))


def select_posts(posts: pd.DataFrame, filters: Filters) -> Selection:
    matching = posts[_passes(posts, filters)]
    if pattern := search_pattern(filters.search):
        in_text = matching["text"].str.contains(pattern, case=False)
        matching = matching[in_text | (matching["post_id"] == filters.search.strip())]
    kept = matching if filters.trained_on or "trained_on" not in posts else matching[~matching["trained_on"]]
    return Selection(_sorted(kept, filters.order), hidden=len(matching) - len(kept))


def rates_of(predictions: pd.DataFrame) -> Rates:
    unseen = predictions.loc[~predictions["trained_on"] & predictions["flagged"].notna(), [LABEL, "flagged"]]
    labelled = unseen.dropna()
    return Rates(
        posts=len(unseen),
        flagged=int(unseen["flagged"].sum()),
        metrics=measure(labelled[LABEL], labelled["flagged"]),
        left_out=int(predictions["trained_on"].sum()),
    )


def split_choices(posts: pd.DataFrame) -> list[str]:
    present = set(posts["split"].unique())
    return [split for split in (*SPLITS, UNASSIGNED) if split in present]


def community_choices(posts: pd.DataFrame) -> list[str]:
    """The largest first."""
    return posts["community"].value_counts().index.tolist()


def factor_choices(posts: pd.DataFrame) -> dict[str, str]:
    """The columns that mark a factor, by its label or by the run's flag, each with its title."""
    labelled = {factor: f"{title} (labelled)" for factor, title in FACTORS.items()}
    flagged = {column("flagged", factor): f"{title} (flagged)" for factor, title in FACTORS.items()}
    return {name: title for name, title in (labelled | flagged).items() if name in posts}


def selection_table(posts: pd.DataFrame, run: Run | None) -> pd.DataFrame:
    """The listed posts as users get them in a file."""
    table = posts[["post_id", "text", LABEL, "label_source", "split", "community"]]
    if run is None:
        return table
    predicted = prediction_table(posts, run).drop(columns=["post_id", "status"])
    # Beside a label, a factor's bare name would read as a label too.
    return table.join(predicted.rename(columns={factor: f"probability_{factor}" for factor in FACTORS}))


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
    passes = pd.Series(True, posts.index)
    for test in tests:
        passes &= test.fillna(False).astype(bool)
    return passes


def _sorted(posts: pd.DataFrame, order: Order) -> pd.DataFrame:
    if order == Order.CORPUS:
        return posts
    if order in (Order.LONGEST, Order.SHORTEST):
        key: pd.Series = posts["text"].str.len()
    elif order == Order.LEAST_SURE:
        key = (posts["probability"] - 0.5).abs()
    else:
        key = posts["probability"]
    descending = order in (Order.MOST_LIKELY, Order.LONGEST)
    return posts.loc[key.sort_values(ascending=not descending, kind="stable").index]
