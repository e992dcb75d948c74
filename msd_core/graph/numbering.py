"""Texts as runs of word numbers, with no Python object for each word."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from msd_core.corpus.word_counts import Runs, offsets_of, read_words
from msd_core.graph.windows import Ints
from msd_core.graph.words import words


@dataclass(frozen=True)
class Numbered:
    terms: pd.Index  # In the order in which they first occur.
    tokens: Ints  # Every post's term numbers, end to end.
    offsets: Ints  # Where each post starts in `tokens`, and where the last one ends.

    def renumbered(self, terms: pd.Index) -> "Numbered":
        """By their places in `terms`. Those that it lacks are passed over."""
        tokens = terms.get_indexer(self.terms).astype(np.int32)[self.tokens]
        unknown = np.flatnonzero(tokens < 0)
        offsets = self.offsets - np.searchsorted(unknown, self.offsets).astype(np.int32)
        return Numbered(terms, np.delete(tokens, unknown), offsets)

    def counts(self) -> sparse.csr_array:
        """Posts × terms."""
        # By column the copies of a term in a post lie side by side, so that summing them needs no sort.
        by_term = Runs(self.tokens, self.offsets).incidence(len(self.terms)).tocsc()
        by_term.sum_duplicates()
        return by_term.tocsr()


def number_terms(posts: Iterable[Sequence[str]]) -> Numbered:
    numbers = defaultdict[str, int](count().__next__)
    tokens, offsets = array("i"), [0]
    for post in posts:
        tokens.extend(map(numbers.__getitem__, post))
        offsets.append(len(tokens))
    return Numbered(pd.Index(list(numbers), dtype=object), np.asarray(tokens), np.array(offsets, np.int32))


def number_words(texts: Sequence[str]) -> Numbered:
    """What `words` finds. No word crosses white space, so each distinct piece is read only once."""
    pieces, spelled, terms = read_words(texts, words)
    # Arrow would keep several times the texts' size for its own later use.
    pa.default_memory_pool().release_unused()

    sizes = np.diff(spelled.offsets)[pieces.numbers]
    starts = offsets_of(sizes)
    places = np.repeat(spelled.offsets[pieces.numbers] - starts[:-1], sizes)
    places += np.arange(starts[-1], dtype=np.int32)
    return Numbered(pd.Index(terms, dtype=object), spelled.numbers[places], starts[pieces.offsets])
