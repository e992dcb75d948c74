"""A table's rows as prepared posts: all that prediction needs, and the start of an import."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from msd_core import schema
from msd_core.corpus import headers, limits
from msd_core.corpus.blanks import NO_VALUE, SPREADSHEET_ERRORS
from msd_core.corpus.columns import recognise
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.reading import Table
from msd_core.corpus.redaction import pseudonymise
from msd_core.corpus.text import prepare_texts, text_keys

EMPTY, DELETED, SPREADSHEET_ERROR, TOO_LONG = "empty", "deleted", "spreadsheet_error", "too_long"

_DELETED = r"(?i)\s*\\?\[\s*(deleted|removed)( by (user|reddit|moderator))?\s*\\?\]\s*"
_SPREADSHEET_ERROR = rf"\s*({'|'.join(map(re.escape, SPREADSHEET_ERRORS))})\s*"
# Were these taken for names, every post of an unknown author or thread would be one group.
_UNKNOWN = ["", "[deleted]", "[removed]", "na", "n/a", "nan", "none", "null", "unknown", "anonymous"]
_KEYS = ("id", "thread", "author")
_DECIMAL_KEY = r"\d+[.,]00?"
_ROWS_OF_NEW_COLUMN = 200


@dataclass(frozen=True)
class KeyStyle:
    """What only many rows together can tell about a file's ids, threads and authors."""

    decimal: frozenset[str]
    """The roles written as 12.0, as pandas and SPSS write a whole column that has one empty cell."""
    ids_are_threads: bool
    """Whether different texts share an id, which then names the post that they are parts of."""


def stream_posts(pieces: Iterable[Table], options: ImportOptions) -> Iterator[pd.DataFrame]:
    """One row for each post in a file, in order and indexed from 0, ready for `prepare_posts`.

    Ids stay as the file gives them, repeats included, so that results can be joined back to it.
    The first piece settles what the columns mean, until a later one fills a column that was empty so far.
    """
    sample, filled, count = pd.DataFrame(), set[str](), 0
    for piece in pieces:
        cells = piece.cells
        new = [name for name in cells.columns if name not in filled and (cells[name] != "").any()]
        if new or not count:
            added = [cells[cells[name] != ""].head(_ROWS_OF_NEW_COLUMN) for name in new] if count else [cells]
            sample = pd.concat([sample, *added]).fillna("")
            sample = sample[~sample.index.duplicated()]
            filled.update(new)
            columns = recognise(Table(piece.file, sample), options)
            columns.require("text", *_KEYS)
            style = _key_style(sample, columns.roles)
        yield extract_posts(cells, columns.roles, style).set_axis(pd.RangeIndex(count, count + len(cells)))
        count += len(cells)


def typed_posts(texts: Sequence[str], redact: bool) -> pd.DataFrame:
    """The prepared posts of a file that holds just these texts."""
    posts = extract_posts(pd.DataFrame({"text": pd.array(texts, dtype="str")}).fillna(""), {"text": "text"})
    return prepare_posts(posts, redact, b"", Counter())


def role_cells(cells: pd.DataFrame, roles: dict[str, str], role: str) -> pd.Series:
    """A role's cells, missing where they are empty or the table has no such column."""
    if role not in roles:
        return pd.Series(index=cells.index, dtype="str")
    stripped = cells[roles[role]].str.strip()
    return stripped.mask(stripped == "")


def extract_posts(cells: pd.DataFrame, roles: dict[str, str], style: KeyStyle | None = None) -> pd.DataFrame:
    """`style` is for cells that are only a piece of their file."""
    text, status = _text(cells, roles)
    decimal = style.decimal if style else _decimal_roles(cells, roles)
    ids, thread, author = (_keys(cells, roles, role, role in decimal) for role in _KEYS)
    # Reddit writes a comment's thread as "t3_" and the id of the submission.
    thread = known(thread).str.removeprefix("t3_")
    if "title" in roles or headers.normal(roles["text"]) == "selftext":
        thread = thread.fillna(ids.str.removeprefix("t3_"))
    if style is None:
        thread = thread.fillna(ids.where(_shared(ids, text)))
    elif style.ids_are_threads:
        # A post's other parts may lie in any piece.
        thread = thread.fillna(ids)
    columns = {"post_id": ids, "text": text, "thread": thread, "author": known(author), "status": status}
    return pd.DataFrame(columns)


def _key_style(cells: pd.DataFrame, roles: dict[str, str]) -> KeyStyle:
    decimal = _decimal_roles(cells, roles)
    ids = _keys(cells, roles, "id", "id" in decimal)
    return KeyStyle(decimal, bool(_shared(ids, _text(cells, roles)[0]).any()))


def _decimal_roles(cells: pd.DataFrame, roles: dict[str, str]) -> frozenset[str]:
    keys = {role: _keys(cells, roles, role, False).dropna() for role in _KEYS}
    return frozenset(role for role in _KEYS if keys[role].str.fullmatch(_DECIMAL_KEY).all())


def _keys(cells: pd.DataFrame, roles: dict[str, str], role: str, decimal: bool) -> pd.Series:
    keys = role_cells(cells, roles, role)
    keys = keys.mask(keys.isin(NO_VALUE))
    return keys.str.replace(r"^(\d+)[.,]00?$", r"\1", regex=True) if decimal else keys


def _shared(ids: pd.Series, text: pd.Series) -> pd.Series:
    """Where an id is given to different texts."""
    repeated = ids.duplicated(keep=False) & ids.notna()
    return (text[repeated].groupby(ids[repeated]).transform("nunique") > 1).reindex(
        ids.index, fill_value=False
    )


def prepare_posts(
    posts: pd.DataFrame, redact: bool, secret: bytes, redactions: Counter[str], first: int = 1
) -> pd.DataFrame:
    """Prepare and key the texts, hide the authors, and number from `first` the posts that have no id."""
    texts = prepare_texts(posts["text"], redact, redactions)
    numbers = "post-" + pd.Series(np.arange(len(posts)) + first, index=posts.index).astype("str")
    posts = posts.assign(post_id=posts["post_id"].fillna(numbers), text=texts)
    # Keyed as if redacted, so that a text is known again however each corpus was imported.
    posts.insert(
        2, "text_key", text_keys((texts if redact else prepare_texts(texts, True, Counter())).tolist())
    )
    posts.loc[(posts["text"] == "") & (posts["status"] == schema.OK), "status"] = EMPTY
    if redact:
        posts["author"] = pseudonymise(posts["author"], secret, redactions)
    return posts


def known(names: pd.Series) -> pd.Series:
    return names.mask(names.str.lower().isin(_UNKNOWN))


def _text(cells: pd.DataFrame, roles: dict[str, str]) -> tuple[pd.Series, pd.Series]:
    """Title and body as one text. A title is still a post when its body is empty or was removed."""
    parts = []
    status = pd.Series(EMPTY, index=cells.index, dtype="str")
    for role in ("title", "text", "body"):
        if role not in roles:
            continue
        part = cells[roles[role]].str.strip()
        for reason, pattern in ((DELETED, _DELETED), (SPREADSHEET_ERROR, _SPREADSHEET_ERROR)):
            not_text = part.str.fullmatch(pattern)
            part, status = _without(part, not_text), status.mask(not_text, reason)
        parts.append(_without(part, part == cells[roles["text"]].str.strip()) if role == "body" else part)
    text = reduce(lambda text, part: (text + "\n\n" + part).str.strip(), parts)
    too_long = text.str.len() > limits.MAX_POST_CHARACTERS
    return _without(text, too_long), status.mask(text != "", schema.OK).mask(too_long, TOO_LONG)


def _without(texts: pd.Series, unwanted: pd.Series) -> pd.Series:
    return texts.mask(unwanted, "") if unwanted.any() else texts
