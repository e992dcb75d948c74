"""How each post of a corpus counts toward a rate, and which labelled posts give the run's error rates."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.evaluation.predictions import column
from msd_core.evaluation.prevalence import FAULTLESS, ErrorRates, aimed_rates, misfits
from msd_core.schema import TEST, VALIDATION
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.judging import cannot_judge_corpus
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.trends.grouping import people_in

# Posts of each class: enough to prefer a source of error rates, and enough to use the last one.
ENOUGH, LEAST = 20, 10


class Source(StrEnum):
    CORPUS = "corpus"
    VALIDATION = "validation"
    HELD_OUT = "validation and test"


class CannotCorrectError(UserError):
    pass


@dataclass(frozen=True)
class Correction:
    source: Source
    rates: ErrorRates
    found: float  # The share of the stress posts there that are flagged.
    false_alarms: float  # And of the others.
    warnings: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "positives": self.rates.hit.posts,
            "negatives": self.rates.false_alarm.posts,
            "true_positive_rate": self.found,
            "false_positive_rate": self.false_alarms,
        }


@dataclass(frozen=True)
class Evidence:
    # Those that count: `label` (NaN where `score` stands in), `flagged`, `group`, `person`, `text_key`.
    posts: pd.DataFrame
    left_out: dict[str, int]
    correction: Correction | None  # None if every post counts by its label.

    @property
    def rates(self) -> ErrorRates:
        return self.correction.rates if self.correction else FAULTLESS


@lru_cache(maxsize=16)
def gather(workspace: Workspace, run: Run, corpus: Corpus, target: str, use_labels: bool) -> Evidence:
    """A post counts by its label, or else by its score if the run's error rates apply to it."""
    posts = _answers(workspace, run, corpus, target)
    # Another classifier's labels have errors of their own, which nothing here can measure.
    posts["label"] = posts["label"].where(use_labels & (corpus.fictional | ~posts["machine"]))
    unlabelled = posts["label"].isna()
    reasons = posts.loc[unlabelled, "unusable"].value_counts()
    modelled = posts[unlabelled & posts["unusable"].isna()]
    correction = None if modelled.empty else _correction(workspace, run, corpus, target, posts, modelled)
    counting = posts[~unlabelled | posts["unusable"].isna()]
    return Evidence(counting, {str(reason): int(count) for reason, count in reasons.items()}, correction)


def _answers(workspace: Workspace, run: Run, corpus: Corpus, target: str) -> pd.DataFrame:
    predictions = load_predictions(workspace, run, corpus)
    blank = pd.Series(float("nan"), predictions.index)
    unjudged = cannot_judge_corpus(run, corpus).notna()
    flagged = predictions[column("flagged", target)].astype(float).mask(unjudged)
    chances = predictions.get(column("probability", target), blank).astype(float)
    unusable = pd.Series(None, predictions.index, dtype="str").case_when(
        [
            (predictions["trained_on"], "trained_on"),
            (unjudged, "cannot_judge"),
            (flagged.isna(), "no_answer"),
        ]
    )
    return predictions[["split", "group", "text_key"]].assign(
        label=predictions.get(target, blank).astype(float),
        machine=predictions["label_source"] == "machine",
        flagged=flagged,
        score=chances.fillna(flagged),
        unusable=unusable,
        person=people_in(corpus),
    )


def _correction(
    workspace: Workspace, run: Run, corpus: Corpus, target: str, posts: pd.DataFrame, modelled: pd.DataFrame
) -> Correction:
    def fits(known: pd.DataFrame) -> bool:
        return not misfits(known["label"], known["score"], modelled.drop_duplicates("text_key")["score"])

    source, known, warnings = Source.CORPUS, _measurable(posts), []
    if _fewest(known) < ENOUGH or not fits(known):
        other_source, other = _from_the_runs_corpus(workspace, run, target)
        if _fewest(known) < ENOUGH:
            if _fewest(other) >= LEAST or _fewest(known) < LEAST:
                source, known = other_source, other
        elif _fewest(other) >= LEAST and fits(other):
            source, known = other_source, other
            warnings.append(
                "This corpus's labelled posts are unlike its other posts, as happens when the hard ones are "
                "picked for labelling, so they were not used to measure the model's errors."
            )
    remedy = f"Label a random sample of '{corpus.name}', until {ENOUGH} or more posts fall in each class"
    if _fewest(known) < LEAST:
        raise CannotCorrectError(
            f"Too few labelled posts have an answer from the run '{run.name}' to measure its errors, "
            f"so no rate is given. {remedy}."
        )
    rates = aimed_rates(known["label"], known["score"], known["group"], modelled["score"])
    false_alarms, found = known.groupby("label")["flagged"].mean()
    if rates.too_weak:
        raise CannotCorrectError(
            f"The run '{run.name}' is too weak to correct, so no rate is given. It flags {found:.0%} of "
            f"{counted(rates.hit.posts, 'post')} labelled yes, and {false_alarms:.0%} of "
            f"{rates.false_alarm.posts:,} labelled no. Choose a better run, or label more posts."
        )
    if not fits(known):
        warnings.append(
            "The model's answers for these posts are unlike those for the posts on which its errors were "
            f"measured, so the rates may be off by more than their intervals. {remedy}."
        )
    return Correction(source, rates, found, false_alarms, tuple(warnings))


def _from_the_runs_corpus(workspace: Workspace, run: Run, target: str) -> tuple[Source, pd.DataFrame]:
    known = _measurable(_answers(workspace, run, run.corpus, target))
    validation = known[known["split"] == VALIDATION]
    if _fewest(validation) >= ENOUGH:
        return Source.VALIDATION, validation
    return Source.HELD_OUT, known[known["split"].isin([VALIDATION, TEST])]


def _measurable(posts: pd.DataFrame) -> pd.DataFrame:
    return posts[posts["label"].notna() & posts["unusable"].isna()]


def _fewest(known: pd.DataFrame) -> int:
    return int(min(known["label"].sum(), (1 - known["label"]).sum()))
