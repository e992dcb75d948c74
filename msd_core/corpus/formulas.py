"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import pandas as pd

# Apostrophes that are already there get one more, so that removing one is always right.
_FORMULA = r"'*[=+\-@\t\r]"


def escape(cells: pd.Series) -> pd.Series:
    return cells.mask(cells.str.match(_FORMULA, na=False), "'" + cells)


def unescape(cells: pd.Series) -> pd.Series:
    escaped = cells.str.match("'" + _FORMULA, na=False)
    return cells.mask(escaped, cells.str.slice(1)) if escaped.any() else cells
