import pandas as pd

from msd_core.figures.corpus import balance_figure, factors_figure, lengths_figure, splits_figure
from msd_core.workspace.contents.describing import describe


def corpus(words, labels, splits, **columns):
    texts = [" ".join(["word"] * count) for count in words]
    frame = pd.DataFrame({"text": texts, "label": labels, "split": splits, "label_source": None, **columns})
    return frame.astype({"label": "Int8"})


POSTS = corpus(
    [1, 3, 3, 5, 900],
    [1, 0, 0, 1, None],
    ["test", "train", "train", "train", "unassigned"],
    label_source=["human", "machine", "human", "human", "machine"],
    coping=pd.array([1, 0, None, 1, None], "Int8"),
)


def test_counts():
    description = describe(POSTS)
    assert description.splits.index.tolist() == ["train", "test", "unassigned"]
    assert description.splits.to_numpy().tolist() == [[1, 2, 0], [1, 0, 0], [0, 0, 1]]
    assert description.factors.to_dict("index") == {"coping": {"labelled": 3, "present": 2}}
    assert (description.median_words, description.model_labelled) == (3, 1)


def test_a_very_long_post_joins_the_last_bar():
    assert describe(POSTS).lengths.sum(axis="columns").to_dict() == {0: 0, 1: 1, 2: 0, 3: 2, 4: 0, 5: 2}


def test_the_charts_show_the_counts():
    description = describe(POSTS)
    assert balance_figure(description.splits).data[0].text == ("2 (40%)", "2 (40%)", "1 (20%)")
    assert splits_figure(description.splits).data[0].x == ("Train (3)", "Test (1)", "Unassigned (1)")
    assert factors_figure(description.factors).data[0].text == ("2 of 3",)
    assert lengths_figure(description.lengths).layout.title.subtitle.text == "n = 5 posts"


def test_one_unlabelled_post():
    description = describe(corpus([2], [None], ["unassigned"]))
    assert description.factors.empty
    assert [(bars.name, sum(bars.y)) for bars in lengths_figure(description.lengths).data] == [
        ("Unlabelled", 1)
    ]
