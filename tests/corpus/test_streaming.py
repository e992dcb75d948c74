"""What is decided about a whole file must come out the same when it is read in pieces."""

import json

import pandas as pd
import pytest

from msd_core.corpus import reading
from msd_core.corpus.formats import cells, delimited
from msd_core.errors import UserError


@pytest.fixture(params=[2, 3, 1000])
def pieces(request, monkeypatch):
    monkeypatch.setattr(cells, "BATCH_ROWS", request.param)
    monkeypatch.setattr(reading, "PIECE_ROWS", request.param)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["1.0", "", "3.0", "", "", "6.0"], ["1", "post-2", "3", "post-4", "post-5", "6"]),
        (["1.0", "1.1", "2.0", "3.0", "4.0", "5.0"], ["1.0", "1.1", "2.0", "3.0", "4.0", "5.0"]),
        (["", "", "", "", "1.0", "1.1"], ["post-1", "post-2", "post-3", "post-4", "1.0", "1.1"]),
    ],
)
def test_ids(to_score, pieces, ids, expected):
    assert to_score({"id": ids, "text": list("abcdef")})["post_id"].tolist() == expected


def test_parts_of_one_post_share_a_thread_across_pieces(to_score, pieces):
    posts = to_score({"id": list("aabcdb"), "text": list("uvwxyz")})
    assert posts["thread"][[0, 1, 2, 5]].tolist() == list("aabb")
    assert to_score({"id": list("abcdef"), "text": list("uvwxyz")})["thread"].isna().all()


@pytest.mark.parametrize("step", [1, -1])
def test_columns_that_first_appear_late_are_read(to_score, pieces, step):
    records = [{"id": f"c{n}", "body": f"reply {n}"} for n in range(6)]
    records += [{"id": f"s{n}", "title": "title", "selftext": f"post {n}"} for n in range(6)]
    posts = to_score("\n".join(map(json.dumps, records[::step])), "dump.jsonl")
    texts = [f"reply {n}" for n in range(6)] + [f"title\n\npost {n}" for n in range(6)]
    assert posts["text"].tolist() == texts[::step]


def test_a_rival_text_column_that_fills_late_is_not_passed_over(to_score, pieces):
    with pytest.raises(UserError, match="could be any of 'text', 'content'"):
        to_score({"text": [""] * 6 + ["late"], "content": [*"abcdef", ""]})


def test_empty_posts_keep_their_places_in_a_single_column(to_score, pieces):
    frame = pd.DataFrame({"text": ["a", *[""] * 7, "b", *[""] * 7]})
    assert to_score(frame.to_csv())["text"].tolist() == ["a", *[""] * 7, "b"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_the_first_accent_may_come_late_or_at_a_blocks_edge(to_score, monkeypatch, encoding, shift):
    monkeypatch.setattr(delimited, "_BLOCK", 64)
    texts = ["plain words"] * 20 + ["x" * (7 + shift) + "’ café", "plain words"]
    assert to_score("\n".join(["text", *texts]).encode(encoding))["text"].tolist() == texts
