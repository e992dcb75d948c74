"""Counts the words of many texts at once, leaving to Python only what is not a plain word."""

from collections.abc import Callable
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

_PUNCTUATION = ".,!?;:\"'()*"


def count_words(texts: pd.Series, words_of: Callable[[str], list[str]]) -> tuple[csr_array, list[str]]:
    """Texts × distinct words, and those words.

    `words_of` must find no word across white space, and must read "(Out!)" as "out".
    """
    column = pa.chunked_array([pa.array(texts.fillna("").astype("str"), pa.large_string())]).combine_chunks()
    split = pc.ascii_split_whitespace(column)
    coded = split.flatten().dictionary_encode()
    pieces = _incidence(coded, split.offsets.to_numpy())

    bare = pc.ascii_lower(pc.ascii_trim(coded.dictionary, _PUNCTUATION))
    plain = pc.ascii_is_alpha(bare).to_numpy(zero_copy_only=False)
    others = list(map(words_of, coded.dictionary.filter(~plain).to_pylist()))
    found = pa.concat_arrays([bare.filter(plain), pa.array(chain.from_iterable(others), pa.large_string())])
    words = found.dictionary_encode()
    offsets = np.cumsum(np.concatenate([[0], np.ones(plain.sum()), list(map(len, others))]), dtype=np.int32)
    # Its rows are the plain pieces and then the others, and go back into the order of the pieces.
    spelled = _incidence(words, offsets)[np.argsort(np.argsort(~plain, kind="stable"))]
    return pieces @ spelled, words.dictionary.to_pylist()


def _incidence(coded: pa.DictionaryArray, offsets: np.ndarray) -> csr_array:
    return csr_array(
        (np.ones(len(coded), dtype=np.int32), coded.indices.to_numpy(), offsets),
        shape=(len(offsets) - 1, len(coded.dictionary)),
    )
