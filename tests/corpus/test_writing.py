import csv
import io
import os

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from msd_core.corpus.exports import posts_table
from msd_core.corpus.writing import check_destination, table_bytes, write_table
from msd_core.errors import UserError

FORMULAS = ["=1+1", "+1", "-so tired", "@home", "{=1+1}", "<r>not markup</r>"]
PIECES = [*"=+-@' ,;\t\n\"é😀<&", "NA", "007", "1.0", "_x000D_", "u/someone", "word"]


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
@settings(derandomize=True, max_examples=3, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=8, max_size=8))
@example(["=1+1", "'=1+1", "-", "'tis", "NA", "007", "a_x000D_b", "@ home"])
def test_an_export_imports_back_unchanged(build, extension, texts):
    columns = {
        "id": [f"-{i:03}" for i in range(16)],
        "text": texts + [f"post {i}" for i in range(8)],
        "label": [1, 0, None, 0] * 4,
        "how_annotated": ["human"] * 14 + ["machine"] * 2,
        "label_exp_reject": [1, None] * 8,
        "author": [f"name{i % 14}" for i in range(16)],
        "subreddit": "forum",
        "score": [-0.123456789012, 3] * 8,
        "title": texts * 2,
    }
    posts = build(columns, machine_labels=True).posts
    export = posts.drop(columns=["text_key", "group"]).rename(columns=lambda name: name.removeprefix("meta:"))
    pd.testing.assert_frame_equal(build(table_bytes(export, extension), f"a.{extension}").posts, posts)


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
def test_any_column_or_header_may_begin_like_a_formula(build, extension):
    cells = ["=1+1", "+1 to that", "-so tired", "@SUM(A1)", "\t=tab", "'tis", "'=1", "''-2"]
    columns = dict.fromkeys(["id", "text", "thread", "author", "subreddit", "=total", "'@x"], cells)
    posts = build(columns | {"created_utc": 1719792000, "subreddit_id": "t5_1"}, redact=False).posts
    assert posts["text"].tolist() == [cell.strip() for cell in cells]
    again = build(table_bytes(posts_table(posts), extension), f"a.{extension}", redact=False).posts
    pd.testing.assert_frame_equal(again, posts)


def test_formulas_stay_text():
    frame = pd.DataFrame({"text": FORMULAS, "score": -1})
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(frame, ".xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(text, "s") for text in FORMULAS]
    rows = list(csv.reader(table_bytes(frame, "csv").decode().splitlines()))
    assert rows[1:5] == [["'" + text, "-1"] for text in FORMULAS[:4]]


def test_excel_never_cuts_a_post_short():
    with pytest.raises(UserError, match="Row 2 has a cell longer"):
        table_bytes(pd.DataFrame({"text": ["a" * 40_000]}), "xlsx")


def test_a_file_is_private_and_replaced_whole_or_not_at_all(tmp_path, monkeypatch):
    path = tmp_path / "out.CSV"
    write_table(pd.DataFrame({"a": [1]}), path)
    assert path.stat().st_mode & 0o777 == 0o600

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(UserError, match="No space left"):
        write_table(pd.DataFrame({"a": [2]}), path)
    assert path.read_text() == "a\n1\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.doc", "must end in"), ("gone/a.csv", "does not exist"), ("b.csv", "is a folder")]
)
def test_bad_destinations(tmp_path, name, cause):
    (tmp_path / "b.csv").mkdir()
    with pytest.raises(UserError, match=cause):
        check_destination(tmp_path / name)


def test_metadata_that_was_exported_with_its_prefix_keeps_its_name(build):
    posts = build({"text": ["a"], "community": "forum", "meta:community": 0.5}).posts
    assert (posts["community"][0], posts["meta:community"][0]) == ("forum", 0.5)
