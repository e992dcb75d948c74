"""Deals whole groups of posts into splits, so that each split gets its share of each class."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from msd_core import schema

HELD_OUT_SHARE = 0.15


def deal(posts: pd.DataFrame, held_out: Sequence[str], seed: int) -> pd.Series:
    """A split for each labelled post: 15% of each class to each of `held_out`, and the rest to train."""
    names = [schema.TRAIN, *held_out]
    groups = posts.groupby("group").agg(
        size=(schema.LABEL, "size"), positive=(schema.LABEL, "sum"), key=("text_key", "min")
    )
    positives = int(groups["positive"].sum())
    need_positive = _quotas(positives, len(held_out))
    need_negative = _quotas(len(posts) - positives, len(held_out))

    # Starting from the texts' order makes the split the same however the file is sorted.
    random = np.random.default_rng(abs(seed))
    groups = groups.sort_values("key").sample(frac=1, random_state=random)
    # Large groups go first, while there is room, and single posts then make the counts exact.
    groups = groups.sort_values("size", ascending=False, kind="stable")
    draws = random.random(len(groups)).tolist()
    chosen = []
    for size, positive, draw in zip(groups["size"].tolist(), groups["positive"].tolist(), draws, strict=True):
        split = _choose(positive, size - positive, need_positive, need_negative, draw)
        need_positive[split] -= positive
        need_negative[split] -= size - positive
        chosen.append(names[split])
    return posts["group"].map(pd.Series(chosen, index=groups.index, dtype="str")).astype("str")


def _quotas(count: int, held_out: int) -> list[int]:
    share = max(1, round(count * HELD_OUT_SHARE)) if count > held_out else 0
    return [count - share * held_out, *[share] * held_out]


def _choose(
    positive: int, negative: int, need_positive: list[int], need_negative: list[int], draw: float
) -> int:
    """Among the splits that the group overfills least, one at random by how much room it has."""
    needs = [(max(p, 0), max(n, 0)) for p, n in zip(need_positive, need_negative, strict=True)]
    excess = [max(positive - p, 0) + max(negative - n, 0) for p, n in needs]
    least = min(excess)
    room = [
        (positive * p + negative * n) * (over == least) for (p, n), over in zip(needs, excess, strict=True)
    ]
    point = draw * sum(room)
    for split, share in enumerate(room):
        point -= share
        if point < 0:
            return split
    return excess.index(least)
