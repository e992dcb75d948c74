"""What a reader of a trend needs to be told, in the same words on the page and on the command line."""

from collections.abc import Mapping, Sequence
from itertools import chain

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.evaluation.anonymity import LEAST_PEOPLE
from msd_core.schema import FACTORS
from msd_core.workspace.trends.correcting import Correction, Source

ASSUMPTION = (
    "The correction assumes that those error rates carry over: that the model errs as often on these posts, "
    "in every group and period. The intervals cover sampling and the doubt in the error rates, but not a "
    "failure of that assumption."
)

_SOURCES = {
    Source.CORPUS: "of this corpus's labelled posts that it did not train on",
    Source.VALIDATION: "of its own validation posts",
    Source.HELD_OUT: "of its own validation and test posts",
}
_REASONS = {
    "trained_on": "that the run trained on",
    "cannot_judge": "that the model cannot judge",
    "no_answer": "for which the run has no answer",
    "unreadable_date": "whose date is missing or cannot be read",
    "no_group": "with nothing in that column",
    "hidden_group": "in hidden groups",
    "anonymity": "of the largest groups, so that subtraction cannot give a hidden group's rate",
}


def counting_notes(labels: pd.Series, correction: Correction | None) -> list[str]:
    """`labels` are those of the posts that count, and missing where the model stands in."""
    labelled = int(labels.count())
    if correction is None or labelled == len(labels):
        return ["Every post here counts by its label, so nothing needs correcting."] if labelled else []
    measured = correction.rates.hit.posts + correction.rates.false_alarm.posts
    by_label = f"{counted(labelled, 'post')} counted by label, and " if labelled else ""
    return [
        f"{by_label}{counted(len(labels) - labelled, 'post')} counted by the model, with its errors "
        f"corrected. On {measured:,} {_SOURCES[correction.source]}, it flags {correction.found:.0%} of those "
        f"labelled yes, and {correction.false_alarms:.0%} of those labelled no.",
        ASSUMPTION,
    ]


def omission_notes(left_out: Mapping[str, int], hidden_groups: int) -> list[str]:
    notes = []
    if hidden_groups:
        notes.append(
            f"Hidden: {counted(hidden_groups, 'group')} too small to be anonymous. A rate needs posts that "
            f"count from {LEAST_PEOPLE} authors, or {LEAST_PEOPLE} such posts if authors are unknown."
        )
    if left_out:
        reasons = [f"{counted(count, 'post')} {_REASONS[reason]}" for reason, count in left_out.items()]
        notes.append(f"Left out of the rates: {'; '.join(reasons)}.")
    return notes


def merge_notes(by_factor: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """Each note once, under its factors' names unless it holds for all."""
    merged = {}
    for note in dict.fromkeys(chain(*by_factor.values())):
        titles = [FACTORS[factor] for factor, notes in by_factor.items() if note in notes]
        merged[note] = "" if len(titles) == len(by_factor) else f"{', '.join(titles)}: "
    return tuple(merged[note] + note for note in sorted(merged, key=lambda note: not merged[note]))
