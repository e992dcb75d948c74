"""Word–word edges: positive pointwise mutual information over sliding windows (equation 4)."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse

from msd_core.corpus.cores import on_every_core

# Few enough for a block's pairs to stay in the processor's cache.
_BLOCK_TOKENS = 20_000

Ints = NDArray[np.int32]


def ppmi(tokens: Ints, lengths: Ints, n_words: int, window: int) -> sparse.csr_array:
    """The symmetric words × words matrix of positive PMI.

    `tokens` holds the word numbers of every post, end to end, and `lengths` each post's share of them.
    A post shorter than the window is one window.
    """
    if not len(tokens):
        return sparse.csr_array((n_words, n_words))
    places = _places(tokens, n_words)
    first, last = _window_spans(places, lengths, window)
    n_windows = np.maximum(lengths[lengths > 0] - window + 1, 1).sum()
    word_windows = np.bincount(tokens, np.maximum(last - first + 1, 0), minlength=n_words)

    pairs = _pair_windows(tokens, places, first, last, window)
    ratio = np.repeat(word_windows, np.diff(pairs.indptr))
    ratio *= word_windows[pairs.indices]
    np.divide(pairs.data * float(n_windows), ratio, out=ratio)
    pairs.data = np.log(np.maximum(ratio, 1, out=ratio), out=ratio)
    pairs.eliminate_zeros()
    return pairs


def _places(tokens: Ints, n_words: int) -> sparse.csr_array:
    """Words × positions: where each word stands, in order. It is a sort that takes linear time."""
    steps = np.arange(len(tokens) + 1, dtype=np.int32)
    return sparse.csc_array((np.ones(len(tokens), bool), tokens, steps), (n_words, len(tokens))).tocsr()


def _window_spans(places: sparse.csr_array, lengths: Ints, window: int) -> tuple[Ints, Ints]:
    """For each token, the first and last window in which it is the earliest copy of its word.

    A window is named by the position where it starts. The spans of one word's tokens never overlap,
    so a word that repeats within a window is counted once.
    """
    position = np.arange(places.nnz, dtype=np.int32)
    post_start = np.cumsum(lengths, dtype=np.int32) - lengths
    last_start = post_start + np.maximum(lengths - window, 0)

    previous = np.empty_like(position)
    previous[places.indices] = np.roll(places.indices, 1)
    previous[places.indices[places.indptr[:-1][np.diff(places.indptr) > 0]]] = -1

    first = np.maximum(np.maximum(position - window, previous) + 1, np.repeat(post_start, lengths))
    return first, np.minimum(position, np.repeat(last_start, lengths))


def _pair_windows(
    tokens: Ints, places: sparse.csr_array, first: Ints, last: Ints, window: int
) -> sparse.csr_array:
    """How many windows hold each pair of words: the overlaps of their tokens' spans, summed.

    That is `window` − 1 terms for each token, where listing every window's pairs takes `window`² of them.
    """
    n_words = places.shape[0]

    def following(values: Ints, filler: int) -> Ints:
        return sliding_window_view(np.pad(values[1:], (0, window - 1), constant_values=filler), window - 1)

    next_words, next_first = following(tokens, 0), following(first, len(tokens))

    def rows(block: tuple[int, int]) -> Any:
        start, end = block
        own = places.indices[places.indptr[start] : places.indptr[end]]
        # A later token's span never ends sooner, so the overlap ends with this token's span.
        overlap = next_first[own]
        np.maximum(overlap, first[own, None], out=overlap)
        np.subtract(last[own, None] + 1, overlap, out=overlap)
        np.maximum(overlap, 0, out=overlap)
        steps = np.arange(len(own) + 1, dtype=np.int32)
        neighbours = (overlap.ravel(), next_words[own].ravel(), steps * (window - 1))
        owners = (
            np.ones(len(own), np.int32),
            steps[:-1],
            places.indptr[start : end + 1] - places.indptr[start],
        )
        return sparse.csr_array(owners, (end - start, len(own))) @ sparse.csr_array(
            neighbours, (len(own), n_words)
        )

    starts = np.searchsorted(places.indptr, np.arange(_BLOCK_TOKENS, len(tokens), _BLOCK_TOKENS))
    ahead = sparse.vstack(on_every_core(rows, list(pairwise(np.unique([0, *starts, n_words])))), "csr")
    return sparse.csr_array(ahead + ahead.T)
