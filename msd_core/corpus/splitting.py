"""Puts each labelled post in a split: the user's own where they give one, and ours for the rest."""

import pandas as pd

from msd_core import schema
from msd_core.corpus import provenance
from msd_core.corpus.messages import Notify, counted, first_place, listed_values
from msd_core.corpus.stratifying import HELD_OUT_SHARE, deal
from msd_core.errors import UserError

_SPLITS = {
    **dict.fromkeys((schema.TRAIN, "training"), schema.TRAIN),
    **dict.fromkeys((schema.VALIDATION, "val", "valid", "dev", "development"), schema.VALIDATION),
    **dict.fromkeys((schema.TEST, "testing", "holdout"), schema.TEST),
}
_NO_SPLIT = (schema.UNASSIGNED, "na", "n/a", "nan", "null", "none", "unlabelled", "unlabeled")
_GROUPING_REMEDY = 'If groups are the cause, --author "" or --thread "" stops keeping those posts together.'


def read_splits(posts: pd.DataFrame) -> pd.Series:
    """The split that the user gave each post, or missing."""
    written = posts["split"].str.lower()
    unread = posts[written.notna() & ~written.isin([*_SPLITS, *_NO_SPLIT])]
    if not unread.empty:
        raise UserError(
            f"The split column holds {listed_values(written)} (see {first_place(unread)}). "
            'Use train, validation and test, or have the posts split for you with --split "".'
        )
    return written.map(_SPLITS).astype("str")


def copies_of(posts: pd.DataFrame, split: str) -> pd.Series:
    """The labelled posts outside the user's test or validation set that repeat one of its texts."""
    labelled = posts[schema.LABEL].notna()
    inside = labelled & (posts["split"] == split)
    return labelled & ~inside & posts["text_key"].isin(posts.loc[inside, "text_key"])


def assign_splits(posts: pd.DataFrame, seed: int, notify: Notify) -> pd.DataFrame:
    train_only = provenance.train_only(posts)
    scored = posts[schema.LABEL].notna() & ~train_only
    split = posts["split"].where(scored)
    _report_given(posts, split, scored, notify)

    lacking = [name for name in (schema.VALIDATION, schema.TEST) if not (split == name).any()]
    pool = scored & (split.isna() | (split == schema.TRAIN))
    if split.notna().any() and lacking:
        notify(f"{HELD_OUT_SHARE:.0%} of train was held out for {' and as much for '.join(lacking)}.")
    split = split.mask(pool, deal(posts[pool], lacking, seed))

    held_out = split.isin([schema.VALIDATION, schema.TEST])
    leaking = train_only & posts["group"].isin(posts.loc[held_out, "group"])
    why = "sharing a text, thread or author with validation or test."
    posts = provenance.set_aside(posts, leaking, why, notify)
    if scored.any():
        _report_balance(posts[scored].assign(split=split), lacking, notify)
    if joined := int((train_only & ~leaking).sum()):
        notify(f"Added to train only: {counted(joined, 'model-labelled post')}.")
    return posts.assign(split=split.mask(train_only & ~leaking, schema.TRAIN).fillna(schema.UNASSIGNED))


def _report_given(posts: pd.DataFrame, split: pd.Series, scored: pd.Series, notify: Notify) -> None:
    if split.isna().all():
        return
    if unlabelled := int(((posts["split"] == schema.TEST) & ~scored).sum()):
        notify(f"Left out of your test set for want of a usable label: {counted(unlabelled, 'post')}.")
    if (split == schema.TRAIN).any() and (unplaced := int((scored & split.isna()).sum())):
        notify(f"Counted as train: {counted(unplaced, 'labelled post')} with no split.")
    for name in (schema.TEST, schema.VALIDATION):
        inside, outside = posts[split == name], posts[scored & (split != name) & (split != schema.TEST)]
        for column in ("thread", "author"):
            if shared := inside.loc[inside[column].isin(outside[column].dropna()), column].nunique():
                notify(
                    f"Your {name} set shares {counted(shared, column)} with the posts that models learn "
                    f"from, which can flatter {name} scores."
                )


def _report_balance(posts: pd.DataFrame, made: list[str], notify: Notify) -> None:
    dealt = int(posts["split"].isin([schema.TRAIN, *made]).sum())
    for name in schema.SPLITS:
        labels = posts.loc[posts["split"] == name, schema.LABEL]
        if labels.nunique() < 2:
            lacks = "posts" if labels.empty else "posts without stress" if labels.max() else "stress posts"
            notify(f"The {name} split has no {lacks}. Label more posts of each class. {_GROUPING_REMEDY}")
        elif name in made and abs(len(labels) - HELD_OUT_SHARE * dealt) > max(2, 0.05 * dealt):
            notify(
                f"The {name} split has {len(labels) / dealt:.0%} of the posts, not {HELD_OUT_SHARE:.0%}. "
                + _GROUPING_REMEDY
            )
