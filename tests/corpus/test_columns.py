from pathlib import Path

import pandas as pd
import pytest

from msd_core import schema
from msd_core.corpus.building import build_corpus
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.preview import preview
from msd_core.corpus.source import Source
from msd_core.errors import UserError

TEXTS = ["private one", "private two", "private three", "private four"]
SENTENCES = [f"private words in post {number}" for number in range(4)]


def test_the_demo_corpus_imports_with_its_model_labels():
    demo = Source.from_path(Path(__file__).parents[2] / "assets" / "demo_posts.csv")
    corpus = build_corpus([demo], None, ImportOptions(), b"")
    assert (corpus.report.posts, corpus.report.positive) == (1200, 420)
    assert corpus.posts[list(schema.FACTORS)].sum().tolist() == [169, 141, 156, 99, 97, 49]
    assert set(corpus.posts["label_source"]) == {"machine"}


def test_missom_features_are_not_taken_for_roles(build):
    features = dict.fromkeys(["body", "user", "community", "minority stress", "coping"], (0, 0.5, 0, 0))
    columns = {"post_id": list("abcd"), "tagtog_file_id": list("wxyz"), "subreddit": "forum", "text": TEXTS}
    labels = {"how_annotated": "human", "label_minority_stress": [1, 0, 0, 0], "label_minority_coping": 0}
    corpus = build(features | columns | labels)
    assert corpus.report.columns == {
        "text": "text",
        "label": "label_minority_stress",
        "id": "post_id",
        "community": "subreddit",
        "label_source": "how_annotated",
        "coping": "label_minority_coping",
    }
    assert corpus.posts["meta:body"].tolist() == [0, 0.5, 0, 0]


def test_a_repeating_id_is_the_thread(build):
    posts = build({"post_id": list("ppqr"), "id": [1, 2, 3, 4], "text": TEXTS}).posts
    assert (posts["post_id"].tolist(), posts["thread"].tolist()) == (list("1234"), list("ppqr"))
    posts = build({"post_id": list("ppqr"), "text": TEXTS}).posts
    assert (posts["post_id"].tolist(), posts["group"].tolist()) == (["p", "p#2", "q", "r"], [0, 0, 1, 2])


def test_metadata_is_typed_without_loss(build):
    columns = {
        "age": ["19", "NA", "", "40"],
        "zip": ["007", "1", "2", "3"],
        "rate": ["0,5", "1", "2,25", "3"],
    }
    posts = build({"text": TEXTS} | columns).posts
    assert posts["meta:age"].fillna(-1).tolist() == [19, -1, -1, 40]
    assert posts["meta:zip"].tolist() == columns["zip"]
    assert posts["meta:rate"].tolist() == [0.5, 1, 2.25, 3]


@pytest.mark.parametrize(
    ("columns", "message", "options", "labels"),
    [
        ({"body": SENTENCES, "label": [1, 0, 1, 0]}, "--text", {"text": "BODY"}, [1, 0, 1, 0]),
        ({"label": [1, 0, 1, 0], "labels": [0, 0, 1, 1]}, "--label", {"label": "labels"}, [0, 0, 1, 1]),
        ({"label": ["1", "2", "2.0", ""]}, "'1', '2'.*--positive", {"positive": "2"}, [0, 1, 1, -1]),
        ({"label": ["a", "b", "c", "?"]}, "--positive", {"positive": "B"}, [0, 1, 0, -1]),
        ({"label": [1, 0, -1, 99]}, "row 4.*--positive", {"positive": "1"}, [1, 0, -1, -1]),
        ({"label": [1, 1, None, None]}, "one class.*--positive", {"positive": "1"}, [1, 1, -1, -1]),
        ({"label": [0, 0, 0, 0]}, 'one class.*--label ""', {"label": ""}, [-1] * 4),
        ({"label": SENTENCES}, "4 different values", {"label": ""}, [-1] * 4),
        ({"label": [1, 0, 1, 0], "split": list("abab")}, '--split ""', {"split": ""}, [1, 0, 1, 0]),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(build, columns, message, options, labels):
    with pytest.raises(UserError, match=message) as raised:
        build({"text": TEXTS} | columns)
    assert "private" not in str(raised.value)
    assert build({"text": TEXTS} | columns, **options).posts["label"].fillna(-1).tolist() == labels


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"label_minority_stress": [1], "how_annotated": "human"}, {}, "public MiSSoM file has no text"),
        ({"text": TEXTS}, {"label": "code"}, "no column 'code'"),
        ({"text": TEXTS}, {"text": "text", "label": "text"}, "same column"),
        ({"text": TEXTS, "label": [0, 1, 0, 1]}, {"positive": "2"}, "No post has the label"),
        ({"text": TEXTS, "label_dysphoria": [0, 1, 2, 0]}, {}, "Dysphoria.*row 4"),
    ],
)
def test_refusals(build, columns, options, message):
    with pytest.raises(UserError, match=message):
        build(columns, **options)


def test_a_file_imported_twice_is_not_doubled():
    content = pd.DataFrame({"text": TEXTS}).to_csv(index=False).encode()
    sources = [Source("a.csv", content), Source("copy.csv", content)]
    assert build_corpus(sources, None, ImportOptions(), b"").report.posts == 4


def test_a_repeated_row_keeps_its_label_unless_the_labels_disagree(build):
    corpus = build({"id": list("aabbc"), "text": list("aabbc"), "label": [None, 1, 1, 0, 0]})
    assert corpus.posts["label"].fillna(-1).tolist() == [1, -1, 0]
    assert [(row.row, row.reason) for row in corpus.report.skipped] == [(2, "duplicate"), (5, "duplicate")]


def test_preview_returns_problems_with_what_is_needed_to_correct_them():
    sources = [Source("a.csv", b"text,body,label\none,uno,1\ntwo,dos,2\nthree,tres,2\n")]
    seen = preview(sources, ImportOptions())
    assert "--text" in seen.problem
    assert (seen.headers, seen.label_values) == (["text", "body", "label"], ["2", "1"])
    assert seen.rows["body"].tolist() == ["uno", "dos", "tres"]
    assert "--positive" in preview(sources, ImportOptions(text="body")).problem
    settled = preview(sources, ImportOptions(text="body", positive="2"))
    assert (settled.problem, settled.columns) == (None, {"text": "body", "label": "label"})
    assert "damaged" in preview([Source("a.xlsx", b"?")], ImportOptions()).problem
