"""The columns that play no role: kept, typed, and redacted like the posts."""

from collections import Counter

import pandas as pd

from msd_core import schema
from msd_core.corpus import headers
from msd_core.corpus.blanks import NO_VALUE
from msd_core.corpus.messages import Notify, listed
from msd_core.corpus.posts import known
from msd_core.corpus.redaction import pseudonym, pseudonymise
from msd_core.corpus.text import prepare_and_count

_SAMPLE = 500
# A leading zero or a sixteenth digit marks a code, which a number would not keep.
_WHOLE = r"-?(0|[1-9][0-9]{0,14})"
_NUMBER = _WHOLE + r"(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?|-?\.[0-9]+"
_DECIMAL_COMMA = _WHOLE + r"(,[0-9]+)?([eE][+-]?[0-9]{1,2})?"
_MAYBE_THOUSANDS = r"-?[1-9][0-9]{0,2},[0-9]{3}|[^,]*"


def read_metadata(
    posts: pd.DataFrame, redact: bool, secret: bytes, redactions: Counter[str], notify: Notify
) -> pd.DataFrame:
    columns, of_people = {}, []
    authors = set(posts["author"].dropna())
    for name in posts.columns[posts.columns.str.startswith(schema.METADATA_PREFIX)]:
        header, cells = name.removeprefix(schema.METADATA_PREFIX), posts[name].str.strip()
        numbers = _numbers(cells.mask(cells.isin(NO_VALUE)))
        if redact and _holds_people(header, cells, numbers is not None, authors, secret):
            columns[name] = pseudonymise(known(cells), secret, Counter())
            of_people.append(header)
        elif numbers is None or (redact and _holds_phones(header, numbers)):
            columns[name] = _prepared(cells, redact, redactions)
        else:
            columns[name] = numbers
    if of_people:
        notify(f"These columns name people too, and also got pseudonyms: {listed(of_people)}.")
    return pd.DataFrame(columns, index=posts.index)


def read_communities(cells: pd.Series, redact: bool, redactions: Counter[str]) -> pd.Series:
    """Each in its commonest spelling, since Reddit ignores case."""
    if redact:
        # A post on someone's own profile has the subreddit "u_" and their name.
        cells = cells.str.replace(r"^(/?r/)?u_", "u/", regex=True)
    cells = _prepared(cells.mask(cells.isin(NO_VALUE)), redact, redactions)
    commonest = {name.casefold(): name for name in cells.value_counts().index[::-1]}
    return cells.map({name: commonest[name.casefold()] for name in cells.dropna().unique()}).astype("str")


def _holds_people(header: str, cells: pd.Series, numeric: bool, authors: set[str], secret: bytes) -> bool:
    if numeric:
        # Otherwise it is a feature, such as how often a post says "user".
        return headers.names_people(header) and headers.normal(header).endswith(("id", "idstr"))
    values = known(cells).dropna().unique()[:_SAMPLE]
    if {value.lower() for value in values} <= {"true", "false", "yes", "no"}:
        return False
    matches = sum(pseudonym(value, secret) in authors for value in values) if authors else 0
    return headers.names_people(header) or matches > len(values) / 4


def _holds_phones(header: str, numbers: pd.Series) -> bool:
    return any(word in headers.normal(header) for word in ("phone", "mobile")) and numbers.max() >= 1e6


def _prepared(cells: pd.Series, redact: bool, redactions: Counter[str]) -> pd.Series:
    counts = cells.value_counts()
    prepared = {}
    for value, copies in zip(counts.index.tolist(), counts.tolist(), strict=True):
        found: Counter[str] = Counter()
        prepared[value] = prepare_and_count(value, redact, found) or None
        for kind, count in found.items():
            redactions[kind] += count * copies
    return cells.map(prepared).astype("str")


def _numbers(cells: pd.Series) -> pd.Series | None:
    present = cells.dropna()
    if present.empty:
        return None
    if not present.str.fullmatch(_NUMBER).all():
        if not present.str.fullmatch(_DECIMAL_COMMA).all() or present.str.fullmatch(_MAYBE_THOUSANDS).all():
            return None
        cells = cells.str.replace(",", ".")
    numbers = cells.astype("float64[pyarrow]").astype("float64")
    whole = (numbers.dropna() % 1 == 0).all() and numbers.abs().max() < 2**53
    return numbers.astype("Int64") if whole else numbers
