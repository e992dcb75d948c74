import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.corpus import limits
from msd_core.corpus.building import build_corpus
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.reading import read_table
from msd_core.corpus.source import Source
from msd_core.errors import UserError

TEXTS = ["NA", "null", "007", 'Café, it’s "fine";\nreally', "plain words"]
LABELS = [1, 0, 1, 0, None]
FRAME = pd.DataFrame({"text": TEXTS, "label": LABELS})
CSV = FRAME.to_csv(index=False)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


ROWS = [["text", "label"], *zip(TEXTS, LABELS, strict=True)]
FORMS = {
    "plain.csv": CSV,
    "bom.CSV": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "unicode.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "semicolons.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";", decimal=","),
    "title.csv": "Study 2, wave 1\n\n" + CSV + ",\n\n",
    "index.csv": FRAME.rename(columns={"text": " Text ", "label": "LABEL"}).to_csv(),
    "words.csv": FRAME.assign(label=["TRUE", "no", "Yes.", "0", "NA"]),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "book.xlsx": workbook(notes=[["About"]], posts=[[], ["Study 2"], *ROWS]),
    "records.json": FRAME.to_json(orient="records"),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "wrapped.json": '{"posts": ' + FRAME.to_json(orient="records") + "}",
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True).encode("utf-16"),
    "table.parquet": FRAME.set_axis([9, 7, 5, 3, 2]).to_parquet(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_posts(build, name):
    posts = build(FORMS[name], name).posts
    assert posts["text"].tolist() == TEXTS
    assert posts["label"].fillna(-1).tolist() == [1, 0, 1, 0, -1]
    assert posts.columns[-1] == "community"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text(st.sampled_from("ab ,;\t|\"'\n\ré’😀猫я="), max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_cells_survive_a_delimited_file(texts, separator, encoding):
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    content = frame.to_csv(index=False, sep=separator, lineterminator="\r\n").encode(encoding)
    assert read_table(Source("posts.csv", content), ImportOptions()).cells["text"].tolist() == texts


@pytest.mark.parametrize(
    "content",
    ["text,kind,code\none,comment,stress\n", "Date,July\n\ntext,kind\none,post\n", ";text\n0;one\n"],
)
def test_the_header_is_not_confused_with_other_rows(build, content):
    assert build(content).posts["text"].tolist() == ["one"]


def test_a_named_encoding_is_used(build):
    assert build("text\nпривет\n".encode("cp1251"), encoding="cp1251").posts["text"][0] == "привет"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.csv", 'Title\n\nid,text\n1,"two\nlines"\n\n2,[removed]\n3,#NAME?\n4,\n'),
        (
            "posts.xlsx",
            workbook(a=[[], [], ["id", "text"], [1, "a"], [], [2, "[removed]"], [3, " #NAME?"], [4, None]]),
        ),
    ],
)
def test_skipped_rows_have_the_numbers_that_a_spreadsheet_shows(build, name, content):
    skipped = [(row.row, row.reason, row.file) for row in build(content, name).report.skipped]
    assert skipped == [(6, "deleted", name), (7, "spreadsheet_error", name), (8, "empty", name)]


DUMP = [
    {"id": "s1", "title": "A title", "selftext": "&gt; a body", "created_utc": 1719792000, "author": "one"},
    {"id": "s2", "title": "Only a title", "selftext": "[removed]", "created_utc": "1719878399"},
    {"id": "c1", "body": "A reply \ud83d", "link_id": "t3_s1", "created_utc": 1719878400.0},
    {"id": "c2", "body": "[deleted]", "link_id": "t3_s1", "created_utc": 1719791999},
]


@pytest.fixture
def dump():
    extra = {"subreddit": "Forum", "subreddit_id": "t5_1", "author_flair_text": "private"}
    records = [record | extra for record in DUMP] + [{"id": "x", "body": "elsewhere", "created_utc": 10**9}]
    parameters = zstandard.ZstdCompressionParameters(window_log=31)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return packer.compress(lines(records)) + packer.flush()


def test_reddit_dump(build, dump):
    posts = build(dump, "RS_2024-07.zst", subreddits=("r/forum",)).posts
    assert posts["text"].tolist() == ["A title\n\n> a body", "Only a title", "A reply"]
    assert posts["thread"].tolist() == ["s1", "s2", "s1"]
    assert "private" not in posts.to_csv()


def test_date_filters_take_in_whole_days(build, dump):
    corpus = build(dump, "dump.zst", since="2024-07-01", until="2024-07-01")
    assert corpus.posts["post_id"].tolist() == ["s1", "s2"]
    assert "dump.zst: The subreddit and date filters left out 3 rows." in corpus.report.notices


def test_label_studio(build):
    def annotation(*choices, cancelled=False):
        return {"was_cancelled": cancelled, "result": [{"value": {"choices": list(choices)}}]}

    annotations = [
        [annotation("Stress"), annotation("No stress", cancelled=True)],
        [annotation("No stress"), annotation("No stress")],
        [annotation("Stress"), annotation("No stress")],
        [],
    ]
    tasks = [
        {"id": i, "data": {"text": f"post {i}"}, "annotations": made, "predictions": [annotation("Stress")]}
        for i, made in enumerate(annotations)
    ]
    assert build(json.dumps(tasks), "tasks.json").posts["label"].fillna(-1).tolist() == [1, 0, -1, -1]


def test_doccano(build):
    labels = [["stress", "concealment"], ["no stress"], [], ["coping"]]
    records = [{"text": f"post {i}", "label": label} for i, label in enumerate(labels)]
    as_csv = pd.DataFrame(records).assign(label=["#".join(label) for label in labels])
    for posts in (build(lines(records), "all.jsonl").posts, build(as_csv).posts):
        assert posts["label"].fillna(-1).tolist() == [1, 0, -1, 0]
        assert posts["concealment"].fillna(-1).tolist() == [1, 0, -1, 0]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.csv", 'text,label\nok,1\n"private words,0\nok,1\n', {}, "Row 3 has a quotation mark"),
        ("a.csv", "text\nprivate words, and more\n", {}, "Row 2 has 2 cells"),
        ("a.csv", "private words,1\nmore,0\n", {}, "Add a header row"),
        ("a.csv", "story,code\nprivate,comment\n", {}, "--text one of: 'story', 'code'"),
        ("a.csv", "id,story,kind\n1,private,tweet\n2,private,text\n", {}, "--text one of: 'id'"),
        ("a.csv", "text,label\n", {}, "holds no posts"),
        ("a.csv", b"", {}, "holds no posts"),
        ("a.csv", "text\nprivate é".encode("cp1252"), {"encoding": "utf-8"}, "--encoding"),
        ("a.csv", CSV, {"encoding": "nonsense"}, "not an encoding"),
        ("a.csv", "text,date\nprivate,01/02/2024\n", {"since": "2024-01-01"}, "--day-first or --month-first"),
        ("a.csv", CSV, {"until": "July 2024"}, "--until must be a day"),
        ("a.csv", CSV, {"since": "2024-07-02", "until": "2024-07-01"}, "Swap them"),
        ("a.csv", "text,date\nprivate,last week\n", {"since": "2024-01-01"}, "date on row 2"),
        ("a.csv", CSV, {"subreddits": ("forum",)}, "None of its 5 rows"),
        ("a.jsonl", '{"text": "ok"}\n{"text": "private', {}, "Line 2 is not valid JSON"),
        ("a.xlsx", "private", {}, "damaged"),
        ("a.parquet", "private", {}, "damaged"),
        ("a.xlsx", workbook(one=ROWS, two=ROWS), {}, "--sheet"),
        ("a.docx", "private", {}, "Save it as one of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause_and_no_post_is_quoted(build, name, content, options, cause):
    with pytest.raises(UserError, match=cause) as raised:
        build(content, name, **options)
    assert "private" not in str(raised.value)
    assert raised.value.__context__ is None


def test_a_missing_file(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        build_corpus([Source.from_path(tmp_path / "gone.csv")], None, ImportOptions(), b"")


def test_limits_hold_for_what_an_archive_expands_to(build, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    big = lines([{"text": "a" * 100}] * 1000)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings.xml", big)
    files = {"a.csv": big, "a.csv.gz": gzip.compress(big), "a.zst": zstandard.compress(big)}
    for name, content in (files | {"a.xlsx": archive.getvalue()}).items():
        with pytest.raises(UserError, match="GB unpacked"):
            build(content, name)


@pytest.mark.parametrize("name", ["plain.csv", "lines.jsonl", "records.json", "table.parquet", "book.xlsx"])
def test_row_limit(build, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_ROWS", 4)
    with pytest.raises(UserError, match="limit of 4 rows"):
        build(FORMS[name], name)


def test_prediction_keeps_every_row_and_ignores_labels(to_score):
    texts = ["hi u/someone", "", "[deleted]", "a" * 100_001, "&amp;#x200B;", "hi u/someone"]
    frame = pd.DataFrame({"id": list("abcdea"), "text": texts, "label": range(6), "labels": list("uvwxyz")})
    posts = to_score(frame)
    assert list(posts.columns) == ["post_id", "text", "text_key", "thread", "author", "status"]
    assert posts["post_id"].tolist() == list("abcdea")
    assert posts["status"].tolist() == ["ok", "empty", "deleted", "too_long", "empty", "ok"]
    assert posts["text"][0] == "hi [user]"


def test_an_empty_post_keeps_its_place_in_a_single_column(to_score):
    posts = to_score("text\none\n\nthree\n\n")
    assert posts["status"].tolist() == ["ok", "empty", "ok"]


@pytest.mark.parametrize("name", ["posts.csv.zst", "posts.csv.gz"])
def test_an_archive_that_is_cut_short_between_rows_is_refused(build, name):
    rows = b"text\n" + b"".join(b"post number %d\n" % number for number in range(50))
    if name.endswith("zst"):
        packer = zstandard.ZstdCompressor().compressobj()
        content = packer.compress(rows) + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
    else:
        content = gzip.compress(rows)[:-8]
    with pytest.raises(UserError, match="cut short"):
        build(content, name)
