"""Flattens the JSON records of Reddit dumps, Label Studio and other tools into rows."""

from functools import lru_cache
from typing import Any

Record = dict[str, Any]

# The label of a post whose annotations have no choice in common.
DISPUTED = "disputed"

# A dump's other hundred fields are of no use here, and several of them identify the author.
_REDDIT_FIELDS = (
    *("id", "title", "selftext", "body", "author", "subreddit", "created_utc"),
    *("link_id", "parent_id", "score", "num_comments"),
)
_ADDED_BY_STUDIES = ("label", "minority_stress", "how_annotated", "split")
_DUMP_ONLY_FIELDS = {"subreddit_id", "retrieved_on", "retrieved_utc", "author_flair_css_class"}


def flatten(record: Record, chosen: frozenset[str]) -> Record:
    """`chosen` holds the fields that the user named, which are never dropped."""
    if isinstance(record.get("data"), dict):
        if "annotations" in record or "predictions" in record:
            return _label_studio(record)
        if "kind" in record:
            record = record["data"]
    if "created_utc" in record and "text" not in record and not _DUMP_ONLY_FIELDS.isdisjoint(record):
        return {name: record[name] for name in _kept_of_dump(tuple(record), chosen)}
    row = {}
    for name, value in record.items():
        if isinstance(value, dict) and list(value) == ["choices"]:
            # Label Studio's JSON-MIN writes one choice bare, and several so.
            row[name] = value["choices"]
        elif isinstance(value, dict):
            row.update({f"{name}.{inner}": cell for inner, cell in value.items()})
        else:
            row[name] = value
    return row


@lru_cache(maxsize=256)
def _kept_of_dump(names: tuple[str, ...], chosen: frozenset[str]) -> list[str]:
    added = [name for name in names if name in chosen or name.startswith(_ADDED_BY_STUDIES)]
    return [name for name in (*_REDDIT_FIELDS, *added) if name in names]


def _label_studio(task: Record) -> Record:
    row = {("data.label" if name == "label" else name): value for name, value in task["data"].items()}
    if "id" not in row and "post_id" not in row:
        row["id"] = task.get("id")
    answers = [
        {choice for result in annotation.get("result", []) for choice in _choices(result)}
        for annotation in task.get("annotations") or []
        if not annotation.get("was_cancelled")
    ]
    answers = [answer for answer in answers if answer]
    row["label"] = (sorted(set.intersection(*answers)) or DISPUTED) if answers else None
    return row


def _choices(result: Record) -> list[str]:
    return list(result.get("value", {}).get("choices", []))
