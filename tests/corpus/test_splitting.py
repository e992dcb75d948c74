import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st


def labelled(size, positive):
    return pd.DataFrame(
        {"text": [f"post {i}" for i in range(size)], "label": 1 * (np.arange(size) < positive)}
    )


def counts(posts):
    return {split: (len(labels), labels.sum()) for split, labels in posts.groupby("split")["label"]}


def test_missom_class_counts_give_the_papers_test_set(build):
    expected = {"train": (4051, 866), "validation": (869, 186), "test": (869, 186)}
    assert counts(build(labelled(5789, 1238)).posts) == expected


def test_stratification_holds_with_groups(build):
    authors = np.random.default_rng(0).zipf(1.3, 2000) % 900 + np.arange(2000) // 100 * 1000
    posts = build(labelled(2000, 400).assign(author=authors)).posts
    assert counts(posts) == {"train": (1400, 280), "validation": (300, 60), "test": (300, 60)}
    assert posts.groupby("author")["split"].nunique().max() == 1


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 60)] * 3), min_size=10, max_size=40), st.integers(0, 9))
def test_nothing_shared_straddles_a_split(build, rows, seed):
    frame = pd.DataFrame(rows, columns=["text", "thread", "author"]).astype(str).radd("a")
    posts = build(frame.assign(label=frame.index % 2), seed=seed).posts
    assert len(posts) == len(rows)
    for column in frame:
        assert posts.groupby(frame[column])["split"].nunique().max() == 1


def test_the_seed_decides_the_split_and_the_order_of_rows_does_not(build):
    def splits(frame, seed):
        return build(frame, seed=seed).posts.set_index("text")["split"].to_dict()

    frame = labelled(100, 30)
    assert splits(frame, 0) == splits(frame[::-1], 0) != splits(frame, 1)


def test_a_test_file_stays_whole_and_its_overlap_is_reported(build):
    train = labelled(101, 41).assign(author=range(101))
    test = {"label": [1, 0, 0], "text": ["POST  0", "new", "new"], "author": [500, 7, 501]}
    corpus = build(train, test=test)
    assert counts(corpus.posts) == {"train": (85, 34), "validation": (15, 6), "test": (3, 1)}
    assert [(row.row, row.reason) for row in corpus.report.skipped] == [(2, "copy_of_test_post")]
    assert any("test set shares 1 author" in notice for notice in corpus.report.notices)


def test_a_split_column_is_honoured(build):
    frame = labelled(7, 3).assign(split=["Train", "dev", "test", "training", "val", "TEST", "test"])
    posts = build(frame.assign(label=[1, 1, 1, 0, 0, 0, None])).posts
    assert posts["split"].tolist() == ["train", "validation", "test"] * 2 + ["unassigned"]


def test_machine_labels_are_set_aside_or_join_train_only(build):
    human = labelled(20, 10).assign(how_annotated="human", thread=range(20), label_dysphoria=0)
    machine = human.assign(text=human["text"] + " again", how_annotated="machine")
    mixed = pd.concat([human, machine])

    aside = build(mixed)
    assert aside.report.unlabelled == 20
    assert aside.posts.loc[20:, ["label", "dysphoria"]].isna().all(axis=None)
    assert any("--machine-labels" in notice for notice in aside.report.notices)

    joined = build(mixed, machine_labels=True).posts["split"].tolist()
    assert joined[:20] == aside.posts["split"].tolist()[:20]
    assert joined[20:] == ["train" if split == "train" else "unassigned" for split in joined[:20]]


def test_a_split_that_lacks_a_class_gets_a_notice(build):
    assert any("test split has no stress posts" in notice for notice in build(labelled(30, 2)).report.notices)
    one_author = build(labelled(30, 10).assign(author="same")).report
    assert one_author.splits == {"train": 30, "validation": 0, "test": 0}
    assert any('--author ""' in notice for notice in one_author.notices)
