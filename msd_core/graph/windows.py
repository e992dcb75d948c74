"""Word–word edges: positive pointwise mutual information over sliding windows (equation 4)."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse

_BLOCK_TOKENS = 500_000

Ints = NDArray[np.int64]


def ppmi(tokens: Ints, lengths: Ints, n_words: int, window: int) -> sparse.csr_array:
    """The symmetric words × words matrix of positive PMI.

    `tokens` holds the word numbers of every post, end to end, and `lengths` each post's share of them.
    A post shorter than the window is one window.
    """
    first, last = _window_spans(tokens, lengths, window)
    n_windows = np.maximum(lengths[lengths > 0] - window + 1, 1).sum()
    word_windows = np.bincount(tokens, np.maximum(last - first + 1, 0), minlength=n_words)

    pairs = _pair_windows(tokens, first, last, n_words, window)
    rows = np.repeat(word_windows, np.diff(pairs.indptr))
    pairs.data = np.maximum(np.log(pairs.data * float(n_windows) / (rows * word_windows[pairs.indices])), 0)
    pairs.eliminate_zeros()
    return pairs


def _window_spans(tokens: Ints, lengths: Ints, window: int) -> tuple[Ints, Ints]:
    """For each token, the first and last window in which it is the earliest copy of its word.

    A window is named by the position where it starts. The spans of one word's tokens never overlap,
    so a word that repeats within a window is counted once.
    """
    position = np.arange(len(tokens))
    post_start = np.cumsum(lengths) - lengths
    last_start = post_start + np.maximum(lengths - window, 0)

    by_word = np.argsort(tokens, kind="stable")
    repeats = tokens[by_word[1:]] == tokens[by_word[:-1]]
    previous = np.full(len(tokens), -1)
    previous[by_word[1:][repeats]] = by_word[:-1][repeats]

    first = np.maximum(np.maximum(position - window, previous) + 1, np.repeat(post_start, lengths))
    return first, np.minimum(position, np.repeat(last_start, lengths))


def _pair_windows(tokens: Ints, first: Ints, last: Ints, n_words: int, window: int) -> sparse.csr_array:
    """How many windows hold each pair of words: the overlaps of their tokens' spans, summed.

    That is `window` − 1 terms for each token, where listing every window's pairs takes `window`² of them.
    """
    counts: Any = sparse.csr_array((n_words, n_words), dtype=np.int32)
    if not len(tokens):
        return counts

    def following(values: Ints, filler: int) -> NDArray[np.int32]:
        padded = np.pad(values[1:].astype(np.int32), (0, window - 1), constant_values=filler)
        return sliding_window_view(padded, window - 1)

    next_words, next_first, next_last = following(tokens, 0), following(first, 0), following(last, -1)
    for start in range(0, len(tokens), _BLOCK_TOKENS):
        block = slice(start, start + _BLOCK_TOKENS)
        overlap = np.minimum(next_last[block], last[block, None].astype(np.int32))
        overlap -= np.maximum(next_first[block], first[block, None].astype(np.int32)) - 1
        size = len(overlap)
        steps = np.arange(size + 1, dtype=np.int32)
        neighbours = sparse.csr_array(
            (overlap.clip(min=0).ravel(), next_words[block].flatten(), steps * (window - 1)), (size, n_words)
        )
        owners = sparse.csc_array(
            (np.ones(size, np.int32), tokens[block].astype(np.int32), steps), (n_words, size)
        )
        counts += owners.tocsr() @ neighbours
    return sparse.csr_array(counts + counts.T)
