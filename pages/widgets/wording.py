"""Numbers and codes, in words."""

import re

from msd_core.corpus.familiarity import NO_WORDS, TOO_SHORT, UNFAMILIAR
from msd_core.schema import ABSTAINED, FACTORS, NOT_SCORED
from msd_core.workspace.contents.judging import STATUSES

# The forms' fields, by the command-line flags that the core's messages name.
FIELDS = {
    "text": "Text column",
    "label": "Label column",
    "id": "Id column",
    "thread": "Thread column",
    "author": "Author column",
    "split": "Split column",
    "positive": "Label that means stress",
    "test": "Test file",
    "encoding": "Encoding",
    "sheet": "Excel sheet",
    "machine-labels": "Let model-labelled posts join train",
    "subreddit": "Subreddits",
    "since": "First day",
    "until": "Last day",
    "backbone": "Backbone name or folder",
}
_FLAG = re.compile(rf'(?<= )--({"|".join(FIELDS)})\b( "")?')

SKIP_REASONS = {
    "empty": "It has no text",
    "deleted": "It was deleted or removed",
    "spreadsheet_error": "A spreadsheet replaced it with an error",
    "too_long": "It is too long",
    "withdrawn": "It was withdrawn from this workspace earlier",
    "duplicate": "It repeats another row's id and text",
    "copy_of_test_post": "Its text is in your test set",
    "copy_of_validation_post": "Its text is in your validation set",
    STATUSES[NO_WORDS]: "It has no words",
    STATUSES[TOO_SHORT]: "It has too few words",
    STATUSES[UNFAMILIAR]: "Its words are unlike those that the model learnt from, as in another language",
}

RESEARCH_TOOL = "This is a research tool. It is not a diagnosis and not a risk assessment."


def why_no_answer(status: str) -> str:
    if status.startswith(ABSTAINED):
        kind = status.removeprefix(ABSTAINED).strip(": ").replace("_", " ")
        return f"The model gave no usable answer{f' ({kind})' if kind else ''}"
    return (
        "The run was not asked about this post" if status == NOT_SCORED else SKIP_REASONS.get(status, status)
    )


def duration(seconds: float) -> str:
    """As roughly as an estimate deserves."""
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"


def percent(share: float) -> str:
    """Never rounded to a certainty."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def flag_words(flagged: bool) -> str:
    return "Flagged by the model" if flagged else "Not flagged"


def chance_words(chance: float, calibrated: bool, of: str = "") -> str:
    """Only a calibrated score is called a chance."""
    if calibrated:
        return f"{percent(chance)} chance{of and f' of {of}'}"
    return f"A score of {percent(chance)}{of and f' for {of}'}, which is not calibrated"


def figure(value: float | None) -> str:
    """A metric, or a dash where it is undefined."""
    return "–" if value is None else f"{value:.2f}"


def without_flags(message: str) -> str:
    """A message from the core, naming a form's fields where it named the command's flags."""
    return _FLAG.sub(lambda flag: f"“{FIELDS[flag[1]]}”{' set to none' if flag[2] else ''}", message)


def role_title(role: str) -> str:
    return FACTORS.get(role, role.replace("_", " ").capitalize())
