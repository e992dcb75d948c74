from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.corpus import familiarity
from msd_core.corpus.word_counts import word_matrix
from msd_core.graph.words import words
from msd_core.models.baselines import TfidfClassifier
from msd_core.models.fitting import draw_blueprint
from msd_core.models.interface import TrainingData
from msd_core.models.progress import Progress
from tests.tiny import toy_posts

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


@pytest.mark.parametrize("recipe", ["tuned", "paper"])
def test_a_baseline_scores_as_its_vectoriser_would(recipe):
    posts = toy_posts(60).assign(split=["train", "validation"] * 30)
    model = TfidfClassifier(draw_blueprint("logreg", None, recipe, 0, posts))
    model.fit(TrainingData(posts, posts, posts), Progress())
    new = pd.DataFrame({"text": ["Hiding, hiding (AFRAID) at-home", "unknown", "", *posts["text"]]})
    expected = model.estimators[0].predict_proba(model.vectoriser.transform(new["text"]))[:, 1]
    np.testing.assert_array_equal(model.predict(new, Progress()).text[:, 0], expected)
