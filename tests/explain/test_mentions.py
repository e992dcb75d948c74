import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.errors import UserError
from msd_core.explain.identity_terms import fingerprint, read_terms, terms_table
from msd_core.explain.mentions import Finder, swap
from msd_core.workspace.audits.identity_terms import shipped_terms

TERMS = shipped_terms()
FINDER = Finder(TERMS)
BY_WORD = {term.word: term for term in TERMS}


def swapped(text, word):
    return swap(text, FINDER.find(text), BY_WORD[word])


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Gay and proud. so gay. I am GAY", "trans", "Trans and proud. so trans. I am TRANS"),
        ("A gay man met a “queer” friend", "asexual", "An asexual man met an “asexual” friend"),
        ("an asexual woman", "bisexual", "a bisexual woman"),
        ("I AM A GAY MAN", "intersex", "I AM AN INTERSEX MAN"),
        ("a queer club", "LGBT", "an LGBT club"),
        ("LGBTQ+ rights at an LGBT club", "gay", "Gay rights at a gay club"),
        ("Lesbians and their cats", "cis", "Cis people and their cats"),
        ("we gay people know", "lesbian", "we lesbians know"),
        ("I'm a lesbian.", "straight", "I'm a straight person."),
        ("a proud lesbian who bakes", "trans", "a proud trans person who bakes"),
        ("a lesbian wedding", "straight", "a straight wedding"),
        ("the bride is lesbian.", "straight", "the bride is straight."),
        ("a gay, married man", "trans", "a trans, married man"),
        ("my nonbinary, Non Binary kid", "gender fluid", "my gender fluid kid"),
        ("a gender-fluid friend", "gay", "a gay friend"),
        ("gay and trans people", "straight", "straight people"),
        ("anti-gay laws, a lesbian’s view", "trans", "anti-trans laws, a trans person’s view"),
        ("I'm bi but my straight friends", "asexual", "I'm asexual but my straight friends"),
        ("my straight friends", "queer", "my queer friends"),
        ("🏳️‍🌈 café: I’m ace!", "gay", "🏳️‍🌈 café: I’m gay!"),
    ],
)
def test_a_swap_keeps_the_grammar(text, word, expected):
    assert swapped(text, word) == expected


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*BY_WORD, "I'm", "-", "_", "é", " ", "\n", "’", "GAYS", "2"]), max_size=5))
def test_the_sieve_loses_no_mention(pieces):
    texts = pd.Series(["".join(pieces), " ".join(pieces)])
    for text, (_, marks) in zip(texts, FINDER.identities(texts).iterrows(), strict=True):
        found = {term.identity for mention in FINDER.find(text) for term in mention.terms}
        assert set(marks.index[marks]) == found


@pytest.mark.parametrize(
    "text",
    [
        "Marvin Gaye on a bi-weekly transatlantic transfer",
        "I can't think straight, so it is straight to bed",
        "an ace up my sleeve and a frying pan",
        "ſtraight people",
    ],
)
def test_other_words_and_other_meanings_are_no_mention(text):
    assert FINDER.find(text) == []


def test_a_post_counts_under_every_identity_that_it_mentions():
    found = FINDER.identities(pd.Series(["a trans lesbian", "cis men", "nothing"], [4, 7, 9]))
    assert {row: set(found.columns[marks]) for row, marks in found.iterrows()} == {
        4: {"Transgender", "Lesbian"},
        7: {"Cisgender"},
        9: set(),
    }


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(" \n.é😀’xyz", max_size=12), st.text(" \n.é😀’xyz", max_size=12), st.sampled_from(TERMS))
def test_a_swap_changes_only_the_term_and_can_be_undone(before, after, term):
    text = f"{before} met a queer friend {after}"
    there = swap(text, FINDER.find(text), term)
    assert there in {f"{before} met {article} {term.word} friend {after}" for article in ("a", "an")}
    assert swapped(there, "queer") == text


def test_the_list_survives_its_table_with_blank_rows_and_any_order():
    table = terms_table(TERMS)
    assert read_terms(table.reindex(range(len(table) + 2))) == TERMS
    assert fingerprint(read_terms(table[::-1])) == fingerprint(TERMS) != fingerprint(TERMS[1:])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"term": "NONBINARY"}, "Row 40 .'NONBINARY'. repeats a term or plural of 'non-binary'"),
        ({"term": "gays"}, "repeats a term or plural of 'gay'"),
        ({"identity": " "}, "needs both a term and an identity"),
        ({"term": "(a+)+"}, "not whole words"),
        ({"term": "x" * 61}, "over 60 characters"),
        ({"control": "perhaps"}, "yes or no"),
        ({"identity": "Straight"}, "both control terms and others"),
    ],
)
def test_a_faulty_row_is_refused(row, message):
    added = pd.DataFrame([{"term": "demi", "identity": "Demi"} | row])
    with pytest.raises(UserError, match=message):
        read_terms(pd.concat([terms_table(TERMS), added]))


def test_a_list_needs_queer_terms_and_a_bounded_number_to_swap_in():
    table = terms_table(TERMS)
    for faulty in (table[:0], table[table["control"]], table.assign(swap_in=True), table[["term"]]):
        with pytest.raises(UserError):
            read_terms(faulty)
