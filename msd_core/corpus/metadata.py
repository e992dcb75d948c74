"""The columns that play no role: kept, typed, and redacted like the posts."""

from collections import Counter

import pandas as pd

from msd_core.corpus import headers
from msd_core.corpus.posts import known
from msd_core.corpus.redaction import pseudonymise
from msd_core.corpus.text import prepare_and_count

_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "#NULL!", "."]
# A leading zero or a sixteenth digit marks a code, which a number would not keep.
_WHOLE = r"-?(0|[1-9][0-9]{0,14})"
_NUMBER = _WHOLE + r"(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?|-?\.[0-9]+"
_DECIMAL_COMMA = _WHOLE + r"(,[0-9]+)?([eE][+-]?[0-9]{1,2})?"
_MAYBE_THOUSANDS = r"-?[1-9][0-9]{0,2},[0-9]{3}|[^,]*"


def read_metadata(
    header: str, cells: pd.Series, redact: bool, secret: bytes, redactions: Counter[str]
) -> pd.Series:
    cells = cells.str.strip()
    if redact and headers.normal(header) in headers.AUTHOR:
        return pseudonymise(known(cells), secret, Counter())
    is_phone = redact and any(word in headers.normal(header) for word in ("phone", "mobile"))
    if not is_phone and (numbers := _numbers(cells.mask(cells.isin(_MISSING)))) is not None:
        return numbers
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
