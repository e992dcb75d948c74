"""What the names of uploaded files suggest. The upload form shows each guess, for the user to correct."""

import re
from collections.abc import Sequence

_ENDINGS = re.compile(r"(\.[a-z]+)+$", re.IGNORECASE)
# "dreaddit-test", "test_set" and "DreadditTest", but not "protest" or "testimonies".
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SPLIT = re.compile(
    r"(?:^|[\W_]+)(?:train(?:ing)?|test|dev|val(?:id|idation)?)(?:[\W_]?set)?(?=[\W_]|$)", re.I
)


def likely_test_file(names: Sequence[str]) -> int | None:
    """The place of the one file, among several, whose name says that it is the test set."""
    places = [place for place, name in enumerate(names) if "test" in map(str.lower, _WORD.findall(name))]
    return places[0] if len(places) == 1 < len(names) else None


def likely_corpus_name(names: Sequence[str]) -> str:
    """The first file's name, less its ending and, if there are several, the name of its split."""
    stem = _ENDINGS.sub("", next(iter(names), ""))
    return (_SPLIT.sub("", stem).strip(" -_.") or stem) if len(names) > 1 else stem
