import io
import json

import pandas as pd
import pytest
import xlsxwriter

from msd_core.corpus.building import build_corpus
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.errors import UserError
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import find_corpus, import_corpus

RECORDS = [{"id": 1, "text": "one, two", "label": 1}, {"id": 2, "text": "three", "label": 0}]
LINES = "\n".join(map(json.dumps, RECORDS))
FORMS = {
    "spaced.csv": 'id, text, label\n1, "one, two", 1\n2, three, 0\n',
    "floats.csv": 'id,text,label\n1.0,"one, two",1.00E+00\n2.0,three,0E+00\n',
    "wide_digits.csv": 'id,text,label\n1,"one, two",\uff11\n2,three,\uff10\n',
    "lists.csv": "id,text,label\n1,\"one, two\",\"['stress', 'other']\"\n2,three,['no stress']\n",
    "chat.csv": '```csv\nid,text,label\n1,"one, two",1\n2,three,0\n```\n',
    "chat.json": f"```json\n{json.dumps(RECORDS)}\n```\n",
    "chat.jsonl": f"```json\n{LINES}\n```\n",
    "list.jsonl": json.dumps(RECORDS, indent=2),
    "min.json": json.dumps([RECORDS[0] | {"label": {"choices": ["Stress", "Other"]}}, RECORDS[1]]),
    "feature.csv": 'id,text,label,body\n1,"one, two",1,#DIV/0!\n2,three,0, 0.5\n',
}


def source(rows, name="posts.csv"):
    return Source(name, pd.DataFrame(rows).to_csv(index=False).encode())


@pytest.mark.parametrize("name", FORMS)
def test_a_variation_reads_as_the_clean_file_for_import_and_prediction(build, to_score, name):
    assert build(FORMS[name], name).posts[["post_id", "text", "label"]].to_numpy().tolist() == [
        ["1", "one, two", 1],
        ["2", "three", 0],
    ]
    posts = to_score(FORMS[name], name)
    assert posts[["post_id", "text"]].to_numpy().tolist() == [["1", "one, two"], ["2", "three"]]


@pytest.mark.parametrize("text", ["😭😭😭💔🏳️‍🌈✨" * 9, "¯\\_(ツ)_/¯ ( ͡° ͜ʖ ͡°) ▓▒░", "itâ€™s", "é", "𝓰𝓪𝔂 ♥♥♥"])
def test_odd_characters_are_not_taken_for_another_encoding(build, text):
    assert build({"text": [text]}).posts["text"].tolist() == [text]


def test_excel_errors_are_neither_posts_nor_labels(build):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["text", "label"], ["a", 1], ["b", 0], ["c"], [None, 1]]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula("B4", "=1/0", None, "#DIV/0!")
        sheet.write_formula("A5", "=-tired", None, "#NAME?")
    corpus = build(content.getvalue(), "a.xlsx", positive="1")
    assert corpus.posts["label"].fillna(-1).tolist() == [1, 0, -1]
    assert [(row.row, row.reason) for row in corpus.report.skipped] == [(5, "spreadsheet_error")]


def test_missing_ids_and_spellings_of_a_community(build):
    columns = {
        "id": ["NA", "NA", "x", "y"],
        "text": list("abcd"),
        "subreddit": ["LGBT", "lgbt", "lgbt", "NA"],
    }
    posts = build(columns).posts
    assert posts["post_id"].tolist() == ["post-1", "post-2", "x", "y"]
    assert posts["group"].nunique() == 4
    assert posts["community"].fillna("").tolist() == ["lgbt", "lgbt", "lgbt", ""]


@pytest.mark.parametrize(
    ("dates", "day_first", "kept"),
    [
        (["30 Jun 2024", "July 1, 2024 9:00 PM", "NA"], None, "b"),
        (["30/06/2024", "01/07/2024", "07/01/2024"], None, "b"),
        (["45473", "45474.5", "1719878400000"], None, "b"),
        (["02/07/2024", "01/07/2024", "07/01/2024"], False, "c"),
    ],
)
def test_date_filters_read_dates_as_typed(build, dates, day_first, kept):
    days = {"since": "1 July 2024", "until": "2024-07-01", "day_first": day_first}
    assert build({"text": list("abc"), "date": dates}, **days).posts["text"].tolist() == [kept]


def test_overlapping_dumps_give_each_post_once():
    def dump(*posts):
        fields = ("id", "title", "selftext", "created_utc")
        return Source(
            "RS.jsonl", "\n".join(json.dumps(dict(zip(fields, p, strict=True))) for p in posts).encode()
        )

    first = dump(
        ("a", "A", "same", 1719792000), ("b", "B", "[removed]", 1719792001), ("c", "C", "", 1719792002)
    )
    second = dump(
        ("a", "A", "same", "1719792000"), ("b", "B", "whole", "1719792001"), ("c", "D", "", 1819792002)
    )
    corpus = build_corpus([first, second], None, ImportOptions(), b"")
    assert corpus.posts["text"].tolist() == ["A\n\nsame", "C", "B\n\nwhole", "D"]
    assert [(row.row, row.reason) for row in corpus.report.skipped] == [(2, "duplicate"), (1, "duplicate")]


def test_overlapping_files_without_ids_give_each_post_once():
    first = source({"text": ["thanks", "thanks", "b"], "label": [0, 0, None]})
    second = source({"text": ["b", "thanks", "c"], "label": [1, 0, 1]}, "more.csv")
    posts = build_corpus([first, second], None, ImportOptions(), b"").posts
    assert posts[["text", "label"]].to_numpy().tolist() == [["thanks", 0], ["thanks", 0], ["b", 1], ["c", 1]]


def test_importing_again_changes_nothing(tmp_path):
    workspace = open_workspace(tmp_path)
    file = source({"id": list("abc"), "text": ["one", "two", "three"]})
    corpus = import_corpus(workspace, file, "study")
    with pytest.raises(UserError, match="'study' with these same posts, so nothing was imported"):
        import_corpus(workspace, file, "Study")
    with pytest.raises(UserError, match="'study', and it was left as it is"):
        import_corpus(workspace, source({"text": ["other"]}), "study")
    assert find_corpus(workspace, "study") == corpus
