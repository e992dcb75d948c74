from collections import Counter
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from msd_core.graph.salience import count_words, word_table
from msd_core.graph.words import words
from msd_core.store.workspace import open_workspace
from msd_core.workspace.browsing import vocabulary
from msd_core.workspace.browsing.vocabulary import in_context, post_sets, posts_using, rank_words, word_cloud
from tests.misleading import add_corpus
from tests.tiny import toy_posts


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return open_workspace(tmp_path_factory.mktemp("words"))


@pytest.fixture(scope="module")
def sets(workspace):
    stress = [f"I don’t come out, they say today today {n} u/someone https://example.org" for n in range(30)]
    calm = [f"The picnic today {n} was non-binary, so mail a@example.org" for n in range(40)]
    posts = pd.DataFrame({"text": stress + calm, "label": [1] * 30 + [0] * 40})
    posts.loc[0, "text"] += " Robin" * 99
    return post_sets(add_corpus(workspace, "said", posts), None)


def test_counts_match_a_plain_count():
    posts = toy_posts(60)
    inside = (posts["label"] == 1).to_numpy()
    counts = count_words([*posts["text"], ""])
    table = word_table(counts, np.append(inside, True), np.append(~inside, False), ())
    assert table["uses"].to_dict() == Counter(words(" ".join(posts["text"][inside])))
    for word, row in table.iterrows():
        uses = posts["text"].map(lambda text, word=word: word in words(text))
        assert (row["posts"], row["other_posts"]) == (uses[inside].sum(), uses[~inside].sum())
        assert counts.posts_with(word).tolist() == posts.index[uses].tolist()
    assert not len(counts.posts_with("absent"))


def test_words_that_matter_stay_and_placeholders_numbers_and_one_posts_words_go(workspace, sets):
    def ranked(chosen, distinctive, common_words=False):
        return rank_words(workspace, chosen, distinctive, common_words).table.index.tolist()

    stress, calm = sets
    assert ranked(stress, False) == ["today", "come", "don't", "out", "say", "they"]
    assert ranked(stress, True)[:5] == ["come", "don't", "out", "say", "they"]
    assert ranked(calm, False, True) == ["mail", "non-binary", "picnic", "so", "the", "today", "was"]


def test_a_cloud_has_one_colour_on_a_clear_ground(workspace, sets):
    pixels = np.array(Image.open(BytesIO(word_cloud(workspace, sets[1], True, False)))).reshape(-1, 4)
    assert pixels[0, 3] == 0
    assert {bytes(pixel[:3]).hex() for pixel in pixels[pixels[:, 3] == 255][::50]} == {sets[1].colour[1:]}


def test_context_keeps_to_the_set_and_obeys_blinding(workspace, sets, monkeypatch):
    assert posts_using(workspace, sets[1], "today")["text"].str.contains("picnic").tolist() == [True] * 40
    monkeypatch.setattr(vocabulary, "visible", lambda _, posts: posts[posts["text_key"] % 2 == 0])
    monkeypatch.setattr(vocabulary, "blind_keys", lambda _: np.array([1]))
    listed = len(posts_using(workspace, sets[1], "today"))
    assert 0 < listed < 40
    assert rank_words(workspace, sets[1], False, True).table.loc["today", "posts"] == listed


def test_context_marks_the_word_as_written():
    assert in_context("😀 [link] linked, LINK!", "link") == ("😀 [link] linked, ", "LINK", "!")
    before, written, after = in_context(f"{'early ' * 50}Don’t{' later' * 50}", "don't")
    assert (set(before.split()), written, set(after.split())) == ({"…", "early"}, "Don’t", {"…", "later"})
