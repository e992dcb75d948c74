"""Know a withdrawn post again, in another corpus or in a backup, without keeping its text or its id.

A post leaves *marks*: salted hashes of its text's key. The list of them lies beside the catalogue and not
in it, so that it outlasts both a restore and a damaged catalogue.
"""

import hashlib
import secrets
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from msd_core.errors import UserError
from msd_core.store.files.disk import whole_file
from msd_core.store.files.layout import WITHDRAWN

# By withdrawal, under the name "SALT-NONCE". Those of a workspace share a salt, so a post is hashed once.
Marks = dict[str, set[str]]

# Many people write "Thank you so much!". A text this short is a copy only if its id or author is the same.
DISTINCTIVE_CHARACTERS = 30

_FILE = TypeAdapter(Marks)


def marks_of(posts: pd.DataFrame, beside: Marks) -> Marks:
    salt = next(iter(beside), secrets.token_hex(16)).partition("-")[0]
    return {f"{salt}-{secrets.token_hex(8)}": {mark for marks in _marks(posts, salt) for mark in marks}}


def marked(posts: pd.DataFrame, marks: Marks) -> pd.Index:
    """The rows of `posts` that are, or are copies of, those that left `marks`."""
    found = pd.Series(False, posts.index)
    by_salt: Marks = {}
    for name, own in marks.items():
        by_salt.setdefault(name.partition("-")[0], set()).update(own)
    for salt, known in by_salt.items():
        found |= pd.Series([not known.isdisjoint(own) for own in _marks(posts, salt)], posts.index, bool)
    return posts.index[found]


def load_marks(home: Path) -> Marks:
    try:
        return _FILE.validate_json((home / WITHDRAWN).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError:
        raise UserError(
            f"{home / WITHDRAWN}, the record of withdrawn posts, is damaged. Remove it and try again. "
            "After restoring any backup, withdraw once more the posts that were withdrawn since it was made."
        ) from None


def save_marks(home: Path, marks: Marks) -> None:
    with whole_file(home / WITHDRAWN) as file:
        file.write(_FILE.dump_json(marks))


def _marks(posts: pd.DataFrame, salt: str) -> list[list[str]]:
    def mark(*parts: object) -> str:
        return hashlib.blake2b(repr((salt, *parts)).encode(), digest_size=8).hexdigest()

    lengths = posts["text"].str.len().tolist()
    columns = (posts[name].tolist() for name in ("text_key", "post_id", "author"))
    return [
        [mark(key, "id", post_id)]
        + ([mark(key, "author", author)] if isinstance(author, str) else [])
        + ([mark(key)] if length >= DISTINCTIVE_CHARACTERS else [])
        for length, key, post_id, author in zip(lengths, *columns, strict=True)
    ]
