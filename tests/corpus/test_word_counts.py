from collections import Counter
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.corpus import familiarity
from msd_core.corpus.cores import matching
from msd_core.corpus.word_counts import word_matrix
from msd_core.graph.words import words

PIECES = [*" \n\u2003.,'’-_()*[]7éΣİ", "Out", "out", "[link]", "http://a.b", "  "]


@pytest.mark.parametrize("words_of", [words, familiarity._words])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), max_size=6))
def test_counts_are_those_of_reading_each_text(words_of, texts):
    with patch("msd_core.corpus.cores._BATCH_TEXTS", 2):
        counts, found = word_matrix(pd.Series(texts, dtype="str"), words_of)
        assert matching(pd.Series(texts, dtype="str"), "OUT").tolist() == ["out" in t.lower() for t in texts]
    assert found == list(dict.fromkeys(word for text in texts for word in words_of(text)))
    rows = [
        {word: times for word, times in zip(found, row, strict=True) if times} for row in counts.toarray()
    ]
    assert rows == [Counter(words_of(text)) for text in texts]
