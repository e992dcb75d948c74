"""Which words mark a set of posts: the most used, and the most distinctive."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from msd_core.graph.lean import log_odds
from msd_core.graph.numbering import number_words

# A word of one or two posts says nothing about a class, and may be someone's name.
LEAST_POSTS = 3


@dataclass(frozen=True)
class WordCounts:
    words: pd.Index
    uses: sparse.csc_array  # Posts × words.

    def posts_with(self, word: str) -> NDArray[np.intp]:
        """The positions of the posts that use it, in order."""
        (place,) = self.words.get_indexer(pd.Index([word]))
        span = slice(*self.uses.indptr[place : place + 2]) if place >= 0 else slice(0)
        return self.uses.indices[span].astype(np.intp)


def count_words(texts: Sequence[str]) -> WordCounts:
    numbered = number_words(texts)
    return WordCounts(numbered.terms.astype("str"), numbered.counts().tocsc())


def word_table(
    counts: WordCounts, inside: NDArray[np.bool_], outside: NDArray[np.bool_], passed_over: Collection[str]
) -> pd.DataFrame:
    """For each word of the posts `inside`: its `uses`, the `posts` and `other_posts` that use it, and `z`.

    `z` compares posts, not uses, so that one post that repeats a word cannot make it distinctive.
    """
    used = counts.uses.sign()
    here, there = inside.astype(np.int32) @ used, outside.astype(np.int32) @ used
    table = pd.DataFrame(
        {
            "uses": inside.astype(np.int32) @ counts.uses,
            "posts": here,
            "other_posts": there,
            "z": log_odds(here, there),
        },
        counts.words.rename("word"),
    )
    table = table[(table["posts"] >= LEAST_POSTS) & ~table.index.isin(list(passed_over))]
    return table[[any(map(str.isalpha, word)) for word in table.index.tolist()]] if len(table) else table
