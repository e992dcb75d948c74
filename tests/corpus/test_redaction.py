import hmac

import pytest

from msd_core.corpus.text import prepare_text

HIDDEN = {
    "[user]": [r"@some\_one", r"u\/someone", "U/Some-One", "some.one#1234", "@homebody", "@work_wife"],
    "[email]": [r"some\_one@example.org", "o'neil@example.co.uk", "@name@example.social", "A@EXAMPLE.ORG"],
    "[link]": [
        "https://example.org/?from=a@example.org&name=me",
        "/r/ainbow/comments/abc123/my_story/",
        "example.carrd.co",
        "example.bsky.social",
        "example.net",
        "example.de/me",
        "example.com.au",
        "youtu.be/abc",
    ],
    "[phone]": [
        "+44 (0) 20 7946 0958",
        "(+44) 20 7946 0958",
        "0044 20 7946 0958",
        "+91 98765 43210",
        "+33 1 99 00 12 34",
        "01 99 00 12 34",
        "0491 570 156",
        "(202)5550143",
        "202-5550143",
        "202\u2013555\u20130143",
        "202 - 555 - 0143",
        "202-555-0143 ext. 12",
    ],
}


@pytest.mark.parametrize(("written", "stored"), [(w, kind) for kind, forms in HIDDEN.items() for w in forms])
def test_what_leads_to_a_person_is_replaced_whole(written, stored):
    assert prepare_text(f"try {written}, ok? ({written})") == f"try {stored}, ok? ({stored})"


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Call 555-0143 or text me on 98765 43210.", "Call [phone] or text me on [phone]."),
        ("202-555-0143/202-555-0144", "[phone]/[phone]"),
        ("[u/someone](https://example.org/u/someone)", "[[user]]([link])"),
        ("it is a@example.org.Then we met", "it is [email].Then we met"),
    ],
)
def test_context(written, stored):
    assert prepare_text(written) == stored


@pytest.mark.parametrize(
    "text",
    [
        "I (19F) and my ex [22M], 5'10\", 150-160 lbs, 18+, 24/7, 9-5, a 10/10, won 21-19 21-17 21-15",
        "@ 5pm, @5:30pm, @7ish, @18yo, on E @2mg, stuck @home and @work, what an @sshole",
        "on 01.07.24 10.30, from 05-2019 2020, 2024-07-01 10:30:15, 0900-1700, call 2024-07-01",
        "$1200-1500, £2500000000, 1,234,567,890, 1 000 000 000, +1000 karma, 100-200-1000 mg, 3.14159265358",
        "r/lgbt, /r/asktransgender, r/me_irlgbt, she/her/hers, w/o, 40 u/ml, #pride2024, reason #1",
        "my pronouns changed.It/its now. He called me a f@g.Then he left. Call 911 or text 741741",
    ],
)
def test_ordinary_numbers_and_shorthand_stay(text):
    assert prepare_text(text) == text


def test_ids_that_lead_to_a_person_get_pseudonyms(build):
    columns = {
        "id": ["https://example.org/p/1", "someone@example.org", "@someone", "2025550143", "t3_abc"],
        "thread": ["", "https://example.org/p/1", "/r/forum/comments/abc/my_story/", "", "1.2"],
        "text": list("abcde"),
    }
    corpus = build(columns)
    first = "id-" + hmac.new(b"secret", columns["id"][0].encode(), "sha256").hexdigest()[:16]
    assert corpus.posts["post_id"][0] == corpus.posts["thread"][1] == first
    assert corpus.posts["post_id"].tolist()[3:] == ["2025550143", "t3_abc"]
    assert not any(word in corpus.posts.to_csv() for word in ("example", "someone", "story"))
    assert any("4 ids" in notice for notice in corpus.report.notices)
    assert build(columns, redact=False).posts["post_id"].tolist() == columns["id"]


def test_predictions_keep_such_ids_so_that_they_join_back(to_score):
    posts = to_score("id,text\nhttps://example.org/1,a\n")
    assert posts["post_id"].tolist() == ["https://example.org/1"]


def test_people_are_hidden_in_any_column_and_facts_about_them_stay(build):
    people = {
        "author": ["name_one", "name_two"],
        "parent_author": ["name_two", "name_three"],
        "inReplyToScreenName": ["name_four", ""],
        "user.name": ["Name Five", "Name Six"],
        "to_user_id": [987001, 987002],
        "who": ["Name_One", "name_seven"],
        "subreddit": ["u_name_one", "forum"],
    }
    facts = {"author_age": [19, 40], "user_gender": ["nb", "f"], "abuser": ["ex", "boss"], "handle": [0.5, 0]}
    posts = build({"text": ["a", "b"], "is_submitter": ["True", "False"]} | people | facts).posts
    assert not any(word in posts.to_csv(header=False).lower() for word in ("name", "98700"))
    assert posts["meta:parent_author"][0] == posts["author"][1]
    assert posts["community"].tolist() == ["[user]", "forum"]
    assert {name: posts[f"meta:{name}"].tolist() for name in facts} == facts
    assert posts["meta:is_submitter"].tolist() == ["True", "False"]


def test_the_report_quotes_no_skipped_post(build):
    texts = ["private " * 20_000, "private", "private", "[removed]", "kept"]
    report = build({"id": list("abbcd"), "text": texts}).report
    assert [row.reason for row in report.skipped] == ["too_long", "duplicate", "deleted"]
    assert "private" not in report.model_dump_json()
