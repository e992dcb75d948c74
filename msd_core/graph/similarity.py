"""Find the texts that are most alike in their wording."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import NearestNeighbors

from msd_core.graph.numbering import number_words


class Neighbours:
    def __init__(self, texts: Sequence[str]) -> None:
        numbered = number_words(texts)
        self._terms, self._weights = numbered.terms, TfidfTransformer(sublinear_tf=True)
        vectors = self._weights.fit_transform(numbered.counts().astype(np.float32))
        self._index = NearestNeighbors(metric="cosine").fit(vectors)

    def nearest(self, queries: Sequence[str], k: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Queries × at most `k` positions among the texts, nearest first, and their TF-IDF cosines."""
        k = min(k, self._index.n_samples_fit_)
        counts = number_words(queries).renumbered(self._terms).counts().astype(np.float32)
        distances, positions = self._index.kneighbors(self._weights.transform(counts), k)
        return positions, 1 - distances
