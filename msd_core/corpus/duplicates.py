"""Gives each post one row and a key of its own."""

import pandas as pd

from msd_core import schema
from msd_core.corpus.messages import Notify, counted, first_place
from msd_core.corpus.provenance import MACHINE

_SAME_POST = ["post_id", "text_key"]


def repeated_rows(posts: pd.DataFrame) -> pd.Series:
    """The rows that repeat another's id and text. The row that stays is the best labelled."""
    rank = posts[schema.LABEL].isna() * 2 + (posts["label_source"] == MACHINE)
    return posts.loc[rank.sort_values(kind="stable").index].duplicated(_SAME_POST).reindex(posts.index)


def clear_conflicts(posts: pd.DataFrame, notify: Notify) -> pd.DataFrame:
    """Unlabel a post whose rows disagree, rather than let the order of the rows decide."""
    by_post = posts.assign(machine=posts["label_source"] == MACHINE).groupby([*_SAME_POST, "machine"])
    conflict = by_post[schema.LABEL].transform("nunique") > 1
    if conflict.any():
        count = counted(len(posts[conflict].drop_duplicates(_SAME_POST)), "post")
        notify(f"Kept as unlabelled: {count} listed with both labels (see {first_place(posts[conflict])}).")
    return posts.assign(**{name: posts[name].mask(conflict) for name in (schema.LABEL, "label_source")})


def unique_ids(ids: pd.Series, notify: Notify) -> pd.Series:
    if repeats := int(ids.duplicated().sum()):
        notify(f"Ids repeat on different texts, so {counted(repeats, 'id')} got a suffix such as '#2'.")
    while (repeated := ids.duplicated()).any():
        ids = ids.mask(repeated, ids + "#" + (ids.groupby(ids).cumcount() + 1).astype("str"))
    return ids
