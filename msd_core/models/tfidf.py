"""TF-IDF features, as scikit-learn's TfidfVectorizer defines them, without its loop over every word."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from msd_core.corpus.word_counts import word_matrix
from msd_core.errors import UserError
from msd_core.graph.numbering import number_terms
from msd_core.graph.words import words
from msd_core.models.interface import Floats
from msd_core.models.recipe import Tfidf


@dataclass(frozen=True)
class Terms:
    names: pd.Index
    idf: Floats
    settings: Tfidf

    @classmethod
    def learn(cls, texts: pd.Series, settings: Tfidf) -> tuple[Self, Any]:
        """The terms that enough of `texts` hold, and those texts' features."""
        counts, found = count_terms(texts, settings.ngrams)
        posts = pd.Series(np.bincount(counts.indices, minlength=len(found)), found)
        posts = posts[posts >= settings.min_posts].sort_index()
        if posts.empty:
            raise UserError("The training posts have no words in common. Label more posts.")
        terms = cls(posts.index, np.log((1 + len(texts)) / (1 + posts.to_numpy())) + 1, settings)
        return terms, terms._weigh(counts, found)

    def features(self, texts: pd.Series) -> Any:
        """Texts × terms, in rows of unit length."""
        return self._weigh(*count_terms(texts, self.settings.ngrams))

    def save(self, path: Path) -> None:
        pd.DataFrame({"term": self.names.astype("str"), "idf": self.idf}).to_parquet(path)

    @classmethod
    def load(cls, path: Path, settings: Tfidf) -> Self:
        table = pd.read_parquet(path)
        return cls(pd.Index(table["term"], dtype=object), table["idf"].to_numpy(), settings)

    def _weigh(self, counts: Any, found: pd.Index) -> Any:
        places = self.names.get_indexer(found).astype(np.int32)
        counts = counts[:, places >= 0]
        features = csr_matrix(
            (counts.data.astype(float), places[places >= 0][counts.indices], counts.indptr),
            shape=(counts.shape[0], len(self.names)),
        )
        # So that a post's sums are added in one order, whichever posts are scored with it.
        features.sort_indices()
        if self.settings.sublinear:
            features.data = np.log(features.data) + 1
        features.data *= self.idf[features.indices]
        lengths = np.sqrt(features.power(2) @ np.ones(len(self.names)))
        features.data /= np.repeat(lengths, np.diff(features.indptr))
        return features


def count_terms(texts: pd.Series, longest: int) -> tuple[Any, pd.Index]:
    """Texts × terms, as counts, and those terms."""
    if longest == 1:
        counts, found = word_matrix(texts, words)
        return counts, pd.Index(found, dtype=object)
    numbered = number_terms(_terms_of(text, longest) for text in texts.tolist())
    return numbered.counts(), numbered.terms


def _terms_of(text: str, longest: int) -> list[str]:
    found = words(text)
    return [" ".join(found[i : i + n]) for n in range(1, longest + 1) for i in range(len(found) - n + 1)]
