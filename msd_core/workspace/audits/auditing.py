"""Audit a run on a corpus's held-out posts, from its stored predictions. Nothing here loads a model."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from msd_core.errors import UserError
from msd_core.evaluation.slices import Slice, measure_slice, measure_slices
from msd_core.explain.identity_audit import IdentityRates, identity_rates
from msd_core.explain.identity_terms import Terms
from msd_core.explain.mentions import Finder
from msd_core.schema import LABEL, METADATA_PREFIX, NOT_SCORED, TEST, VALIDATION
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.audits.identity_terms import current_terms
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.dating import AmbiguousDatesError, date_columns, metadata_of, post_dates
from msd_core.workspace.contents.describing import lengths_in_words
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.trends.grouping import COMMUNITY, impersonal_columns

LENGTH = "length"

_OWN_COLUMNS = {COMMUNITY: "Community", LENGTH: "Length in words", "label_source": "Label source"}


@dataclass(frozen=True)
class Sliced:
    title: str
    overall: Slice
    slices: list[Slice]


def held_out(workspace: Workspace, run: Run, corpus: Corpus) -> pd.DataFrame:
    """The labelled validation and test posts that the run was asked about and did not train on."""
    posts = load_predictions(workspace, run, corpus)
    return posts[_is_held_out(posts) & ~posts["trained_on"] & (posts["status"] != NOT_SCORED)]


def audit_identities(workspace: Workspace, run: Run, corpus: Corpus) -> IdentityRates:
    return _identity_rates(workspace, run, corpus, current_terms(workspace))


def slice_columns(corpus: Corpus) -> dict[str, str]:
    """What `audit_slices` can slice by, with titles. A title may be a header from a user's file."""
    posts = load_posts(corpus)
    own = {name: title for name, title in _OWN_COLUMNS.items() if name == LENGTH or posts[name].nunique() > 1}
    return own | {METADATA_PREFIX + name: name for name in impersonal_columns(corpus).columns}


@lru_cache(maxsize=32)
def audit_slices(workspace: Workspace, run: Run, corpus: Corpus, by: str) -> Sliced:
    titles = slice_columns(corpus)
    if by not in titles:
        raise UserError(f"The corpus '{corpus.name}' has no such column. Choose another to slice by.")
    posts = held_out(workspace, run, corpus)
    slices = measure_slices(posts, _values(corpus, posts, by))
    return Sliced(titles[by], measure_slice("All held-out posts", posts), slices)


@lru_cache(maxsize=8)
def mentioned(corpus: Corpus, terms: Terms) -> pd.DataFrame:
    """The identities in each held-out post. The frame is shared: do not change it in place."""
    posts = load_posts(corpus)
    return Finder(terms).identities(posts.loc[_is_held_out(posts), "text"])


@lru_cache(maxsize=16)
def _identity_rates(workspace: Workspace, run: Run, corpus: Corpus, terms: Terms) -> IdentityRates:
    posts = held_out(workspace, run, corpus)
    return identity_rates(posts, mentioned(corpus, terms).loc[posts.index], terms)


def _is_held_out(posts: pd.DataFrame) -> pd.Series:
    return posts[LABEL].notna() & posts["split"].isin([VALIDATION, TEST])


def _values(corpus: Corpus, posts: pd.DataFrame, by: str) -> pd.Series:
    if by == LENGTH:
        return lengths_in_words(posts["text"])
    if by in _OWN_COLUMNS:
        return posts[by]
    header = by.removeprefix(METADATA_PREFIX)
    try:
        dates = post_dates(corpus, header) if header in date_columns(corpus) else None
    except AmbiguousDatesError:
        dates = None
    return (metadata_of(corpus)[header] if dates is None else dates.dt.floor("D")).loc[posts.index]
