"""Finds the words of many texts at once, leaving to Python only what is not a plain word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from msd_core.corpus.cores import by_batch

_PUNCTUATION = ".,!?;:\"'()*"

# It must find no word across white space, and must read "(Out!)" as "out".
WordFinder = Callable[[str], list[str]]


@dataclass(frozen=True)
class Runs:
    """Lists of numbers, end to end."""

    numbers: NDArray[np.int32]
    offsets: NDArray[np.int32]  # Where each list starts, and where the last one ends.

    def incidence(self, width: int) -> csr_array:
        entries = (np.ones(len(self.numbers), np.int32), self.numbers, self.offsets)
        return csr_array(entries, shape=(len(self.offsets) - 1, width))


def read_words(texts: pd.Series | Sequence[str], words_of: WordFinder) -> tuple[Runs, Runs, list[str]]:
    """Each text's pieces between white space, each distinct piece's words, and those words as first met."""
    encoded, lengths = zip(*by_batch(_split, texts), strict=True)
    pieces = pa.chunked_array(encoded).unify_dictionaries().combine_chunks()

    bare = pc.ascii_lower(pc.ascii_trim(pieces.dictionary, _PUNCTUATION))
    plain = pc.ascii_is_alpha(bare).to_numpy(zero_copy_only=False)
    others = list(map(words_of, pieces.dictionary.filter(~plain).to_pylist()))
    sizes = np.ones(len(plain), np.int32)
    sizes[~plain] = list(map(len, others))
    words = pc.replace_with_mask(
        bare.take(np.repeat(np.arange(len(plain)), sizes)),
        np.repeat(~plain, sizes),
        pa.array(chain.from_iterable(others), pa.large_string()),
    ).dictionary_encode()
    return (
        Runs(pieces.indices.to_numpy(), offsets_of(np.concatenate(lengths))),
        Runs(words.indices.to_numpy(), offsets_of(sizes)),
        words.dictionary.to_pylist(),
    )


def word_matrix(texts: pd.Series, words_of: WordFinder) -> tuple[csr_array, list[str]]:
    """Texts × distinct words, as counts, and those words."""
    pieces, spelled, words = read_words(texts.fillna("").astype("str"), words_of)
    return pieces.incidence(len(spelled.offsets) - 1) @ spelled.incidence(len(words)), words


def _split(texts: Any) -> tuple[Any, NDArray[np.int32]]:
    """The texts' pieces, end to end, and how many each text has."""
    split = pc.ascii_split_whitespace(texts)
    return split.flatten().dictionary_encode(), np.diff(split.offsets.to_numpy())


def offsets_of(sizes: NDArray[np.int32]) -> NDArray[np.int32]:
    """Where each of some lists starts when they lie end to end, and where the last one ends."""
    return np.cumsum(np.pad(sizes, (1, 0)), dtype=np.int32)
