import gzip
import json
import os
import signal
import stat

import pandas as pd
import pytest
import zstandard

import msd_core
from msd_core import ImportOptions, UserError, predict_file, predict_to_file
from msd_core.corpus import limits
from msd_core.corpus.formats import workbook
from msd_core.corpus.source import Source
from msd_core.workspace.modelling import bulk
from tests.store.lab import as_file

READ = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    "json": lambda path: pd.DataFrame(json.loads(path.read_text("utf-8"))),
    "jsonl": lambda path: pd.DataFrame(map(json.loads, path.read_text("utf-8").splitlines())),
    "parquet": pd.read_parquet,
}


def assert_same(table, expected):
    tables = [each.astype({"flagged": float}) for each in (table, expected)]
    pd.testing.assert_frame_equal(*tables, check_dtype=False, rtol=1e-12, atol=0)


def stop_after(posts, how):
    def listen(update):
        if f" {posts} posts done" in update.stage:
            how()

    return listen


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("extension", READ)
def test_shards_join_in_order_in_every_format(workspace, run, posts, small_shards, tmp_path, extension):
    posts.loc[101:102, "id"] = "tardío", "<r>a</r>"
    expected = predict_file(workspace, run, as_file(posts))
    assert expected["post_id"][[0, 1, 110]].tolist() == ["post-1", "private1", "post-111"]
    small_shards(45)
    done = predict_to_file(workspace, run, as_file(posts), out := tmp_path / f"out.{extension}")
    assert_same(READ[extension](out), expected)
    assert (done.posts, done.scored, done.flagged) == (120, 117, expected["flagged"].sum())
    assert list(tmp_path.iterdir()) == [out]
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert out.read_bytes().count(b"\xef\xbb\xbf") == (extension in ("csv", "tsv"))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl", "a.zst", "a.parquet", "a.json"])
def test_a_format_that_streams_has_no_limit(workspace, run, posts, small_shards, monkeypatch, name):
    expected = predict_file(workspace, run, as_file(posts))
    csv, lines = posts.to_csv().encode(), posts.to_json(orient="records", lines=True).encode()
    forms = {
        "a.csv": csv,
        "a.csv.gz": gzip.compress(csv),
        "a.jsonl": lines,
        "a.zst": zstandard.compress(lines),
    }
    forms |= {"a.parquet": posts.to_parquet(), "a.json": posts.to_json(orient="records").encode()}
    small_shards(50)
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    if name == "a.json":
        with pytest.raises(UserError, match="limit of 100 rows"):
            predict_file(workspace, run, Source(name, forms[name]))
    else:
        updates = []
        table = predict_file(workspace, run, Source(name, forms[name]), listener=updates.append)
        pd.testing.assert_frame_equal(table, expected, check_exact=True)
        assert updates[-1].fraction == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_resumes_after_a_kill_and_its_shards_hold_no_text(workspace, run, posts, small_shards, tmp_path):
    small_shards(30)
    file, out = as_file(posts), tmp_path / "out.csv"
    expected = predict_file(workspace, run, file)
    if not (child := os.fork()):
        try:
            die = stop_after(60, lambda: os.kill(os.getpid(), signal.SIGKILL))
            predict_to_file(workspace, run, file, out, listener=die)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    shards = list(tmp_path.glob("out.csv.partial/*.parquet"))
    assert (len(shards), out.exists()) == (2, False)
    assert all(list(pd.read_parquet(shard)) == list(expected) for shard in shards)

    shards[0].write_bytes(shards[0].read_bytes()[:-9])
    assert predict_to_file(workspace, run, file, out).reused == 30
    assert_same(READ["csv"](out), expected)
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("change", ["run", "text", "option", "order"])
def test_no_shard_of_other_work_is_reused(workspace, run, posts, small_shards, tmp_path, change):
    small_shards(40)
    out, options = tmp_path / "out.csv", ImportOptions()
    with pytest.raises(KeyboardInterrupt):
        predict_to_file(workspace, run, as_file(posts), out, listener=stop_after(40, interrupt))
    if change == "run":
        run = msd_core.train(workspace, msd_core.TrainingRequest("naive-bayes", "toy"))
    elif change == "text":
        posts.loc[3, "text"] = posts.loc[3, "text"][::-1]
    elif change == "option":
        options = ImportOptions(id="")
    else:
        posts = pd.concat([posts[40:80], posts[:40]])
    assert predict_to_file(workspace, run, as_file(posts), out, options=options).reused == 0
    assert_same(READ["csv"](out), predict_file(workspace, run, as_file(posts), options=options))
    assert list(tmp_path.iterdir()) == [out]


def test_a_bad_row_late_in_the_file_loses_no_finished_work(workspace, run, posts, small_shards, tmp_path):
    small_shards(20)
    good, out = posts.to_csv(index=False), tmp_path / "out.csv"
    out.write_text("earlier")
    bad = Source("a.csv", good.replace("private101,", 'private101,"').encode())
    with pytest.raises(UserError, match=r"Row 103 has a quotation mark.*80 posts is kept"):
        predict_to_file(workspace, run, bad, out)
    assert out.read_text() == "earlier"
    assert predict_to_file(workspace, run, Source("a.csv", good.encode()), out).reused == 80


def test_two_at_once_do_not_collide(workspace, run, posts, small_shards, tmp_path):
    small_shards(60)

    def meanwhile():
        with pytest.raises(UserError, match="Another process is writing"):
            predict_to_file(workspace, run, as_file(posts[:5]), tmp_path / "out.csv")
        predict_to_file(workspace, run, as_file(posts[:5]), tmp_path / "out.tsv")

    predict_to_file(workspace, run, as_file(posts), tmp_path / "out.csv", listener=stop_after(60, meanwhile))
    assert {path.name: len(READ[path.suffix[1:]](path)) for path in tmp_path.iterdir()} == {
        "out.csv": 120,
        "out.tsv": 5,
    }


def test_too_many_rows_for_excel_is_said_before_any_is_scored(
    workspace, run, posts, small_shards, tmp_path, monkeypatch
):
    small_shards(20)
    monkeypatch.setattr(workbook, "EXCEL_ROWS", 120)
    monkeypatch.setattr(bulk, "predict_prepared", None)
    with pytest.raises(UserError, match=r"holds 120 rows at most\. Write CSV or Parquet instead\.$"):
        predict_to_file(workspace, run, Source("a.parquet", posts.to_parquet()), tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []
