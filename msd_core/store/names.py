"""The names that users give to corpora and runs."""

import unicodedata
from collections.abc import Iterable
from itertools import count

from msd_core.errors import UserError

LONGEST_NAME = 100


def clean_name(name: str) -> str:
    cleaned = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(cleaned) <= LONGEST_NAME or not cleaned.isprintable():
        raise UserError(f"A name needs 1 to {LONGEST_NAME} printable characters.")
    return cleaned


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are one name."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted`, or failing that `wanted-2`, `wanted-3` and so on."""
    keys = set(map(name_key, taken))
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if name_key(name) not in keys)
