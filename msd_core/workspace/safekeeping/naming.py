"""Find the posts that a withdrawal names, by id or by author."""

from collections.abc import Sequence

import pandas as pd

from msd_core.corpus.redaction import hidden_id, pseudonym
from msd_core.errors import UserError
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus


def named_posts(corpus: Corpus, ids: Sequence[str], authors: Sequence[str], secret: bytes) -> pd.DataFrame:
    """Each id and author must have a post."""
    ids, authors = ([given] if isinstance(given, str) else given for given in (ids, authors))
    if not (ids or authors):
        raise UserError("Say what to withdraw, with --post or --author.")
    posts = load_posts(corpus)
    chosen = pd.Series(False, posts.index)
    for post_id in map(str.strip, ids):
        chosen |= _with_id(posts, {post_id, hidden_id(post_id, secret)}, corpus)
    for name in map(str.strip, authors):
        chosen |= _by_author(posts, name, corpus, secret)
    return posts[chosen]


def pseudonyms(posts: pd.DataFrame, secret: bytes) -> pd.Series:
    """Of each post's author. A corpus that was imported without redaction holds the names themselves."""
    return posts["author"].map({name: pseudonym(name, secret) for name in posts["author"].dropna().unique()})


def _with_id(posts: pd.DataFrame, spellings: set[str], corpus: Corpus) -> pd.Series:
    # The parts of a long post share its id in the file, and are told apart here by a suffix.
    ids = posts["post_id"]
    found = ids.isin(spellings) | ids.str.replace(r"(#\d+)+$", "", regex=True).isin(spellings)
    if not found.any():
        raise UserError(
            f"No post in '{corpus.name}' has that id, so nothing was withdrawn. "
            "Use its `post_id`, as in the file or an export."
        )
    return found


def _by_author(posts: pd.DataFrame, name: str, corpus: Corpus, secret: bytes) -> pd.Series:
    """Neither message names them: a real name has no place in a terminal's history or a log."""
    if posts["author"].isna().all():
        raise UserError(f"The corpus '{corpus.name}' records no authors. Withdraw by id, with --post.")
    found = pseudonyms(posts, secret).isin([pseudonym(name, secret)])
    if not found.any():
        raise UserError(f"No post in '{corpus.name}' is by that author, so nothing was withdrawn.")
    return found
