from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.graph import windows
from msd_core.graph.building import build_graph
from msd_core.graph.numbering import number_words
from msd_core.graph.words import words
from tests import naive

corpora = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=30), min_size=1, max_size=8)
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def edges(matrix, rows, columns):
    entries = matrix.tocoo()
    return {(rows[i], columns[j]): weight for i, j, weight in zip(*entries.coords, entries.data, strict=True)}


@seeded
@given(corpora, st.integers(2, 12), st.sampled_from([7, 500_000]))
def test_edges_equal_a_naive_count(posts, size, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "_BLOCK_TOKENS", block)
        graph = build_graph([" ".join(post) for post in posts], window=size)
    names = graph.vocabulary.words
    assert edges(graph.post_word, range(len(posts)), names) == pytest.approx(naive.tf_idf_edges(posts))
    assert edges(graph.word_word, names, names) == pytest.approx(naive.ppmi_edges(posts, size))


@seeded
@given(corpora)
def test_rare_words_leave_before_the_windows_are_counted(posts):
    kept = {word for word in "abcdefgh" if sum(word in post for post in posts) >= 3}
    graph = build_graph([" ".join(post) for post in posts], window=4, min_posts=3)
    names = graph.vocabulary.words
    assert set(names) == kept
    expected = naive.ppmi_edges([[word for word in post if word in kept] for post in posts], 4)
    assert edges(graph.word_word, names, names) == pytest.approx(expected)


def test_a_new_post_attaches_through_known_words_only():
    graph = build_graph(["not out yet", "out and proud", "quiet day"])
    row = graph.vocabulary.attach(["Out, out and unheard"])
    assert edges(row, [0], graph.vocabulary.words) == pytest.approx(
        {(0, "out"): 2 * np.log(3 / 2), (0, "and"): np.log(3)}
    )


def test_thread_nodes_join_posts_and_sit_in_no_window():
    texts = ["one two", "three four", "five six"]
    linked = build_graph(texts, [["thread:a"], ["thread:a"], []])
    names, plain = linked.vocabulary.words, build_graph(texts)
    post_word = edges(linked.post_word, range(3), names)
    assert post_word[0, "thread:a"] == post_word[1, "thread:a"] == pytest.approx(np.log(3 / 2))
    assert edges(linked.word_word, names, names) == edges(plain.word_word, *[plain.vocabulary.words] * 2)


def test_words_that_matter_here_stay_whole():
    assert words("I DON’T feel non-binary, they're not out") == [
        *("i", "don't", "feel", "non-binary", "they're", "not", "out")
    ]


@seeded
@given(st.lists(st.text(st.sampled_from("aBΣİé_1'’-.,: \t\n\x1c\xa0\u2028🙂"), max_size=20), max_size=5))
def test_numbering_many_texts_finds_the_words_of_each(texts):
    numbered = number_words(texts)
    posts = [numbered.tokens[start:end] for start, end in pairwise(numbered.offsets)]
    assert [numbered.terms[post].tolist() for post in posts] == [words(text) for text in texts]
    assert numbered.terms.is_unique


@pytest.mark.parametrize("texts", [[], [""], ["?", "once"]])
def test_posts_without_a_shared_word_give_an_empty_graph(texts):
    graph = build_graph(texts, [[]] * len(texts), min_posts=2)
    assert graph.post_word.shape == (len(texts), 0)
    assert graph.vocabulary.attach(["new"], [["thread:a"]]).shape == (1, 0)


def test_a_new_post_attaches_to_its_thread():
    graph = build_graph(["one", "two", "three"], [["thread:a"], ["thread:a"], ["thread:b"]])
    rows = graph.vocabulary.attach(["", "one"], [["thread:c"], ["thread:a"]])
    assert edges(rows, [0, 1], graph.vocabulary.words) == pytest.approx(
        {(1, "one"): np.log(3), (1, "thread:a"): np.log(3 / 2)}
    )
