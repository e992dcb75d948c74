"""Build the graph of a set of posts, and attach new posts to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from msd_core.graph.links import Links
from msd_core.graph.numbering import Numbered, number_terms, number_words
from msd_core.graph.windows import Ints, ppmi


@dataclass(frozen=True)
class Vocabulary:
    """What a new post needs of a graph: its word nodes, with their idf and their frozen degrees."""

    words: pd.Index
    idf: NDArray[np.float64]
    degrees: NDArray[np.float64]

    def attach(self, texts: Sequence[str], links: Links | None = None) -> sparse.csr_array:
        """Posts × words TF-IDF edges. Words that the graph lacks are passed over."""
        counts = number_words(texts).renumbered(self.words).counts()
        if links is not None:
            counts = counts + number_terms(links).renumbered(self.words).counts()
        return _tf_idf(counts, self.idf)

    def normalise(self, post_word: sparse.csr_array) -> tuple[sparse.csr_array, NDArray[np.float64]]:
        """The posts' rows of D^-½ A D^-½: their edges to words, and their self-loops."""
        post_degrees = 1 + post_word.sum(axis=1)
        edges = post_word * (post_degrees**-0.5)[:, None] * (self.degrees**-0.5)[None, :]
        return sparse.csr_array(edges), 1 / post_degrees


@dataclass(frozen=True)
class Graph:
    """The two blocks of equation 3. Every node also has a self-loop of weight 1."""

    vocabulary: Vocabulary
    post_word: sparse.csr_array
    word_word: sparse.csr_array
    # What the windows slid over: every post's word numbers, end to end, and each post's share of them.
    tokens: Ints
    lengths: Ints


def build_graph(
    texts: Sequence[str], links: Links | None = None, *, window: int = 20, min_posts: int = 1
) -> Graph:
    """The graph of `texts`, over the words that occur in at least `min_posts` of them.

    Edges are raw count × log(N / df), as in TextGCN: with unit-length rows the self-loop would dominate, and
    the graph would only repeat the encoder. A thread or author node joins its posts as a word would,
    but sits in no window.
    """
    numbered = number_words(texts)
    terms, counts = _common([numbered] if links is None else [numbered, number_terms(links)], min_posts)
    numbered = numbered.renumbered(terms)
    tokens, lengths = numbered.tokens, np.diff(numbered.offsets)
    word_word = ppmi(tokens, lengths, len(terms), window)

    idf = np.log(len(texts) / np.bincount(counts.indices, minlength=len(terms)))
    post_word = _tf_idf(counts, idf)
    degrees = 1 + post_word.sum(axis=0) + word_word.sum(axis=1)
    return Graph(Vocabulary(terms, idf, degrees), post_word, word_word, tokens, lengths)


def _common(kinds: list[Numbered], min_posts: int) -> tuple[pd.Index, sparse.csr_array]:
    """The terms that enough posts hold, and each post's count of them."""
    terms = pd.Index(np.concatenate([kind.terms for kind in kinds]), dtype=object)
    counts = sparse.csr_array(sparse.hstack([kind.counts() for kind in kinds]))
    kept = np.bincount(counts.indices, minlength=len(terms)) >= min_posts
    return terms[kept], counts[:, kept]


def _tf_idf(counts: sparse.csr_array, idf: NDArray[np.float64]) -> sparse.csr_array:
    edges = sparse.csr_array((counts.data * idf[counts.indices], counts.indices, counts.indptr), counts.shape)
    edges.eliminate_zeros()
    return edges
