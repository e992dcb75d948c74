"""What a corpus holds, in counts."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from msd_core.corpus.cores import by_batch
from msd_core.schema import FACTORS, LABEL, SPLITS, UNASSIGNED
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus

_BINS = 30


@dataclass(frozen=True)
class Description:
    """The frames of posts by class have the columns `stress`, `no_stress` and `unlabelled`."""

    splits: pd.DataFrame  # Posts by class, in each split that has any.
    lengths: pd.DataFrame  # Posts by class, from each number of words up. The last row has no upper end.
    median_words: int
    factors: pd.DataFrame  # By factor: how many posts are `labelled` for it, and in how many it is `present`.
    model_labelled: int


@lru_cache(maxsize=8)
def describe_corpus(corpus: Corpus) -> Description:
    return describe(load_posts(corpus))


def describe(posts: pd.DataFrame) -> Description:
    splits = _count(posts["split"], posts[LABEL])
    words = lengths_in_words(posts["text"])
    # A few very long posts would otherwise squeeze all the rest into one bar.
    longest = int(words.quantile(0.99, interpolation="lower"))
    width = longest // _BINS + 1
    starts = words.clip(upper=longest) // width * width
    factors = posts.filter(list(FACTORS))
    return Description(
        splits=splits.loc[[split for split in (*SPLITS, UNASSIGNED) if split in splits.index]],
        lengths=_count(starts, posts[LABEL]).reindex(np.arange(0, longest + 1, width), fill_value=0),
        median_words=round(words.median()),
        factors=pd.DataFrame({"labelled": factors.count(), "present": factors.sum()}).astype(int),
        model_labelled=int((posts[LABEL].notna() & (posts["label_source"] == "machine")).sum()),
    )


def lengths_in_words(texts: pd.Series) -> pd.Series:
    """Prepared texts have no space at either end. In batches, so that the words are never all in memory."""
    counts = by_batch(lambda batch: pc.list_value_length(pc.ascii_split_whitespace(batch)), texts)
    return pd.Series(pa.chunked_array(counts, pa.int32()).to_numpy(), texts.index)


def _count(rows: pd.Series, labels: pd.Series) -> pd.DataFrame:
    counts = {"stress": labels == 1, "no_stress": labels == 0, "unlabelled": labels.isna()}
    return pd.DataFrame(counts).groupby(rows).sum().astype(int)
