import hashlib
import hmac
from collections import Counter
from itertools import product

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.corpus.redaction import RULES
from msd_core.corpus.text import prepare_text, prepare_texts, text_keys


@pytest.mark.parametrize(
    ("written", "prepared"),
    [
        ("thanks u/some_one and /u/other-one!", "thanks [user] and [user]!"),
        (r"ask u/some\_one", "ask [user]"),
        ("cc @some.one, @2spirit_x.", "cc [user], [user]."),
        ("mail a.b+c@mail.example.org.", "mail [email]."),
        ("see https://example.org/a_(b)?x=1&amp;y=2.", "see [link]."),
        ("[my blog](http://example.org/me)", "[my blog]([link])"),
        ("at www.example.org or example.com/me or example.org", "at [link] or [link] or [link]"),
        ("call (202) 555-0143 or 202.555.0143 or 2025550143", "call [phone] or [phone] or [phone]"),
        ("call 1-800-555-0143.", "call [phone]."),
        ("ring +44 20 7946 0958 or 07700 900123", "ring [phone] or [phone]"),
        ("&gt; a &amp; b &lt;3&amp;#x200B;", "> a & b <3"),
        (" one\r\ntwo\x00 cafe\u0301\u00a0", "one\ntwo café"),
    ],
)
def test_preparation(written, prepared):
    assert prepare_text(written) == prepared


@pytest.mark.parametrize(
    "text",
    [
        "I'm 19, came out in 2019-2020, on 2024-07-01 or 01/07/2024 or 01.07.2024 at 10:30",
        "born 01022004, it cost $1,200,000.50, 100-200 mg, 1 000 000 people, 2018 2019 2020",
        "he/they, you/me, r/ainbow, and/or, R&D, meet @ 5 or @5pm",
        "it ended.Me too. e.g. this...or that 🏳️‍🌈",
    ],
)
def test_ordinary_text_stays(text):
    assert prepare_text(text) == text


def test_redaction_can_be_turned_off():
    assert prepare_text("u/someone &amp; me", redact=False) == "u/someone & me"


PIECES = [
    *"&;@/. \r\u200b\u0301ea-",
    "amp;",
    "gt;",
    "#38;",
    "u/",
    "www.",
    ".com",
    "http://",
    "202",
    "5550143",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join), st.booleans())
def test_preparing_twice_changes_nothing(text, redact):
    once = prepare_text(text, redact)
    assert prepare_text(once, redact) == once


def test_keys_are_a_fixed_hash_of_the_folded_text():
    expected = int.from_bytes(hashlib.blake2b(b"i'mout", digest_size=8).digest(), "little")
    keys = text_keys(["I'm out", " i’m\n OUT ", "I'm in"]).tolist()
    assert keys[:2] == [expected, expected]
    assert keys[2] != expected


def test_import_hides_people_in_every_column_and_counts_them(build):
    columns = {
        "text": ["ask u/someone", "or a@example.org", "fine"],
        "author": ["Name_One", "name_one", "[deleted]"],
        "author_fullname": ["t2_abc", "t2_abc", ""],
        "url": ["https://example.org/1", "https://example.org/1", ""],
    }
    corpus = build(columns)
    expected = "author-" + hmac.new(b"secret", b"name_one", "sha256").hexdigest()[:16]
    assert corpus.posts["author"].fillna("").tolist() == [expected, expected, ""]
    assert corpus.report.redactions == {"emails": 1, "links": 2, "handles": 1, "phones": 0, "authors": 1}
    assert not any(word in corpus.posts.to_csv() for word in ("someone", "example", "name_one", "t2_abc"))
    assert build(columns, redact=False).posts["author"][0] == "Name_One"


CUES = [
    "a",
    "U/",
    "r/",
    "/user/",
    "/comments/",
    "ab#",
    "1234",
    "١٢٣٤",
    "@",
    "\\",
    "call ",
    "\xa0",
    "\u2003",
    "ſ",
]
ENDINGS = [".COM", ".co", ".uk/", ".social", "bsky", "github.io", ".lgbt/", ".nhs.uk", ".net", ".org", ".gov"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(PIECES + CUES + ENDINGS) | st.text(max_size=1), max_size=6).map("".join),
        min_size=25,
        max_size=25,
    ),
    st.booleans(),
)
def test_no_shortcut_changes_what_is_prepared(texts, redact):
    for text, rule in product(texts, RULES):
        assert rule.hint.search(text) or not rule.pattern.search(text)
    prepared = prepare_texts(pd.Series(texts, dtype="str"), redact, Counter())
    assert prepared.tolist() == [prepare_text(text, redact) for text in texts]
    folded = ["".join(text.casefold().translate(str.maketrans("‘’“”", "''\"\"")).split()) for text in texts]
    digests = [hashlib.blake2b(text.encode(), digest_size=8).digest() for text in folded]
    assert text_keys(texts).tobytes() == b"".join(digests)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("on ５５５-１２３-４５６７", "on [phone]"),
        ("on ٥٥٥ ١٢٣ ٤٥٦٧", "on [phone]"),
        ("add sam#１２３４", "add [user]"),
        ("SAM.GİTHUB.İO", "[link]"),
        ("sam.bsky.socıal", "[link]"),
        ("sam.ıo/me", "[link]"),
        ("sam.u\u212a/me", "[link]"),
        ("/uſer/sam", "[user]"),
    ],
)
def test_hints_know_every_digit_and_case_that_the_rules_know(written, stored):
    assert prepare_text(written) == stored
    assert prepare_texts(pd.Series([written], dtype="str"), True, Counter()).tolist() == [stored]


def test_no_character_slips_past_the_search_for_unclean_texts():
    codes = [*range(0x2800), *range(0xFE00, 0x10000), *range(0x1F000, 0x1FB00)]
    texts = [f"{chr(code)}e{chr(code)}" for code in codes]
    prepared = prepare_texts(pd.Series(texts, dtype="str"), False, Counter())
    assert prepared.tolist() == [prepare_text(text, False) for text in texts]
