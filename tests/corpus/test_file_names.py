import pytest

from msd_core.corpus.file_names import likely_corpus_name, likely_test_file


@pytest.mark.parametrize(
    ("names", "test", "corpus"),
    [
        (["posts-train.csv", "posts-test.csv"], 1, "posts"),
        (["TEST_set_posts.jsonl.gz", "train_set_posts.jsonl.gz"], 0, "posts"),
        (["train.csv", "dev.csv", "MyTest.csv"], 2, "train"),
        (["test.csv"], None, "test"),
        (["protest.csv", "testimonies.csv"], None, "protest"),
        (["test-1.csv", "test-2.csv", "train.csv"], None, "1"),
        (["constraint.csv", "values.csv"], None, "constraint"),
        ([], None, ""),
    ],
)
def test_what_file_names_suggest(names, test, corpus):
    assert (likely_test_file(names), likely_corpus_name(names)) == (test, corpus)
