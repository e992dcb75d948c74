"""Posts that share a text, thread or author, directly or through other posts, form one group."""

import numpy as np
import pandas as pd
import scipy  # It loads each part on first use, and only an import needs these.
from numpy.typing import NDArray


def group_posts(posts: pd.DataFrame) -> NDArray[np.int64]:
    """Number the groups from 0, in the order of their first posts."""
    starts, ends = [], []
    for shared in (posts["text_key"], posts["thread"], posts["author"].str.lower()):
        codes, _ = pd.factorize(shared)
        members = np.flatnonzero(codes >= 0)
        _, firsts = np.unique(codes[members], return_index=True)
        starts.append(members)
        ends.append(members[firsts][codes[members]])
    start, end = np.concatenate(starts), np.concatenate(ends)
    links = scipy.sparse.coo_array((np.ones(len(start)), (start, end)), shape=(len(posts), len(posts)))
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1].astype(np.int64)
