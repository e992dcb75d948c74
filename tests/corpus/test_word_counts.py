from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.corpus import familiarity
from msd_core.corpus.word_counts import word_matrix
from msd_core.graph.words import words

PIECES = [*" \n\u2003.,'’-_()*[]7éΣİ", "Out", "out", "[link]", "http://a.b", "  "]


@pytest.mark.parametrize("words_of", [words, familiarity._words])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), max_size=6))
def test_counts_are_those_of_reading_each_text(words_of, texts):
    counts, found = word_matrix(pd.Series(texts, dtype="str"), words_of)
    rows = [
        {word: times for word, times in zip(found, row, strict=True) if times} for row in counts.toarray()
    ]
    assert rows == [Counter(words_of(text)) for text in texts]
