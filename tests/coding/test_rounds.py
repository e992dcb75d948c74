"""Saving, blindness, agreement, adjudication and codebooks, through the workspace layer."""

import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from sqlalchemy import update
from sqlalchemy.exc import IntegrityError

from msd_core.coding.codebook import Task
from msd_core.coding.codes import Outcome
from msd_core.corpus.source import Source
from msd_core.errors import DiskFullError, UserError
from msd_core.store.codes import history
from msd_core.store.files.caches import forget_cached
from msd_core.store.tables.coding import codes
from msd_core.workspace.access.blinding import check_text, visible
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.access.permissions import NotAllowedError
from msd_core.workspace.coding import codebooks
from msd_core.workspace.coding.agreement import ALPHA, round_agreement
from msd_core.workspace.coding.analysis import analyse_errors
from msd_core.workspace.coding.exports import Part, Scope, export_table
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.review import review
from msd_core.workspace.coding.rounds import (
    close_round,
    delete_round,
    list_rounds,
    round_progress,
    start_round,
)
from msd_core.workspace.coding.saving import submit
from msd_core.workspace.coding.sheets import coding_sheet, ruling_sheet
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.runs import delete_run
from msd_core.workspace.prompting.outside_runs import import_answers
from msd_core.workspace.safekeeping.erasing import withdraw
from tests.team import code, move


def begin(team, *coders, queue=Queue.ERRORS, limit=12, run=None, **options):
    drawn = draw(team.owner, team.corpus, queue, run or team.run, limit)
    return start_round(team.owner, drawn, [one.person for one in coders] or None, **options), drawn.rows


def outcomes(workspace, round_):
    return [item.settlement.outcome for item in review(workspace, round_).items.values()]


def test_nine_coders_at_once_lose_no_code_and_double_none(team):
    coders = [team.add(f"coder-{letter}")[0] for letter in "abcdefghi"]
    round_, rows = begin(team, *coders, limit=8)
    keys = [category.key for category in codebooks.load_codebook(team.owner, Task.ERRORS).active]
    together = threading.Barrier(len(coders))

    def work(coder):
        moves = [
            move(coder, round_, row, keys[(coder.person.id + row + step) % len(keys)], sequence=2 * n + step)
            for n, row in enumerate(rows)
            for step in (0, 1)
        ]
        together.wait()
        # As a browser does, each message repeats the move before it.
        receipts = [submit(coder, moves[max(n - 1, 0) : n + 1]) for n in range(len(moves))]
        assert not any(receipt.refusal for batch in receipts for receipt in batch)
        return [(one.row, one.categories) for one in moves]

    with ThreadPoolExecutor(len(coders)) as pool:
        sent = list(pool.map(work, coders))
    saved = history(team.owner, round_)
    for coder, moves in zip(coders, sent, strict=True):
        assert [(one.row, one.code.categories) for one in saved if one.person_id == coder.person.id] == moves


def test_a_late_copy_of_an_old_move_undoes_nothing_and_a_bad_move_holds_up_no_other(team):
    round_, (row, other, *_) = begin(team)
    first = move(team.owner, round_, row, "sarcasm")
    stranger = next(
        one for one in load_posts(team.corpus).index if one not in review(team.owner, round_).items
    )
    batch = [
        first,
        move(team.owner, round_, stranger, "other"),
        move(team.owner, round_, other, "no_such_category"),
        move(team.owner, round_, other, "other", spans=[(3, 9999)]),
        move(team.owner, round_, row, "other", note="write to someone@example.org"),
    ]
    assert [bool(receipt.refusal) for receipt in submit(team.owner, batch)] == [
        False,
        True,
        True,
        True,
        False,
    ]
    close_round(team.owner, round_)
    assert not submit(team.owner, [first])[0].refusal
    assert "closed" in code(team.owner, round_, other, "other")
    last = history(team.owner, round_)[-1].code
    assert last.categories == ("other",) and last.note.startswith("write to") and "@" not in last.note


def test_history_cannot_be_rewritten_but_a_post_can_be_withdrawn_from_it(team):
    round_, (row, other, *_) = begin(team)
    code(team.owner, round_, row, "other")
    code(team.owner, round_, other, "other")
    with pytest.raises(IntegrityError, match="append-only"), team.owner.engine.begin() as connection:
        connection.execute(update(codes).values(note="changed"))
    with pytest.raises(UserError, match="never deleted"):
        delete_round(team.owner, round_)
    delete_run(team.owner, team.run)
    assert analyse_errors(team.owner, team.corpus).posts == 2
    assert coding_sheet(team.owner, round_).coded == 2
    withdraw(team.owner, team.corpus, [load_posts(team.corpus)["post_id"][row]])
    assert [one.row for one in history(team.owner, round_)] == [other]
    assert coding_sheet(team.owner, round_, at=row).total == 11
    assert "withdrawn" in code(team.owner, round_, row, "other")


def test_an_llms_errors_come_with_its_reason_and_without_its_abstentions(team):
    posts = load_posts(team.corpus).query("split == 'test' and label == 1").head(3)
    answers = posts[["post_id"]].assign(answer=["No", "Yes", "I cannot help"], reason="It reads as calm.")
    run = import_answers(team.owner, team.corpus, Source("answers.csv", answers.to_csv(index=False).encode()))
    (card,) = coding_sheet(team.owner, begin(team, run=run)[0]).cards
    assert (card.row, card.facts["reason"], card.facts["flagged"]) == (posts.index[0], "It reads as calm.", 0)
    assert "probability" not in card.facts
    with pytest.raises(UserError, match="bare labels"):
        draw(team.owner, team.corpus, Queue.UNCERTAIN, run)


def test_only_admins_manage_and_only_coders_code(team):
    (coder, _), (viewer, _) = team.add("coder-a"), team.add("viewer-a", "viewer")
    round_, rows = begin(team, coder)
    book = codebooks.load_codebook(coder, Task.ERRORS)
    for refused in (
        lambda: draw(coder, team.corpus, Queue.RANDOM),
        lambda: close_round(coder, round_),
        lambda: ruling_sheet(coder, round_),
        lambda: codebooks.retire_category(coder, book, "other"),
        lambda: export_table(coder, Scope(team.corpus, [round_]), Part.CODES),
    ):
        with pytest.raises(NotAllowedError):
            refused()
    assert code(coder, round_, rows[0], "other", ruling=True) and code(viewer, round_, rows[0], "other")
    with pytest.raises(UserError, match="viewer-a may not code"):
        begin(team, viewer)
    assert not history(team.owner, round_)


def test_neither_a_viewer_nor_a_coder_of_another_corpus_reaches_codes(team):
    round_, rows = begin(team)
    code(team.owner, round_, rows[0], "other")
    close_round(team.owner, round_)
    add_person(team.owner, "coder-a", "coder", [])
    stranger = acting_as(team.owner, list_people(team.owner)[-1])
    for person in (team.add("viewer-a", "viewer")[0], stranger):
        for read in (review, round_agreement, round_progress, coding_sheet):
            with pytest.raises(NotAllowedError):
                read(person, round_)
        for part in Part:
            with pytest.raises(NotAllowedError):
                export_table(person, Scope(team.corpus, [round_]), part, with_text=False)


def test_a_move_that_the_disk_could_not_take_is_not_refused_for_good(team, monkeypatch):
    def full(*_):
        raise DiskFullError

    round_, rows = begin(team)
    moves = [move(team.owner, round_, rows[0], "other")]
    with monkeypatch.context() as patch, pytest.raises(DiskFullError):
        patch.setattr("msd_core.workspace.coding.saving.append", full)
        submit(team.owner, moves)
    assert not submit(team.owner, moves)[0].refusal and len(history(team.owner, round_)) == 1


def test_a_round_followed_action_by_action_reads_as_it_does_afresh(team):
    coders = [team.add(name)[0] for name in ("coder-a", "coder-b")]
    round_, rows = begin(team, *coders, limit=4)
    random = Random(0)
    for step in range(40):
        who = random.choice([*coders, *coders, team.owner])
        keys = random.sample(["sarcasm", "other"], random.randrange(3))
        assert not code(who, round_, random.choice(rows), *keys, ruling=who is team.owner)
        followed = review(team.owner, round_).items
        if step % 10 == 9:
            forget_cached()
            assert review(team.owner, round_).items == followed


def test_a_queue_drawn_before_another_round_began_is_refused(team):
    drawn = draw(team.owner, team.corpus, Queue.RANDOM, limit=5)
    start_round(team.owner, drawn)
    with pytest.raises(UserError, match="Another round"):
        start_round(team.owner, drawn)
    assert not set(draw(team.owner, team.corpus, Queue.RANDOM).rows) & set(drawn.rows)
    assert len(list_rounds(team.owner)) == 1


def test_an_admin_who_codes_sees_no_other_code_for_a_post_they_have_yet_to_code(team):
    coder, _ = team.add("coder-a")
    round_, rows = begin(team, team.owner, coder, limit=3)
    for row in rows:
        code(coder, round_, row, "sarcasm")
    code(team.owner, round_, rows[0], "other")
    code(team.owner, round_, rows[1], skipped=True)
    scope, shown = Scope(team.corpus, [round_]), {load_posts(team.corpus)["post_id"][rows[0]]}

    assert not any(card.others for card in coding_sheet(team.owner, round_).cards)
    assert [card.row for card in ruling_sheet(team.owner, round_, everything=True).cards] == rows[:1]
    assert round_agreement(team.owner, round_).overall.posts == 1
    assert analyse_errors(team.owner, team.corpus).withheld == 2
    for part in (Part.CODES, Part.HISTORY):
        assert set(export_table(team.owner, scope, part)["post_id"]) == shown
    assert code(team.owner, round_, rows[2], "other", ruling=True)

    assert "owner" not in set(export_table(coder, scope, Part.CODES, with_text=False)["coder"])
    close_round(team.owner, round_)
    assert "owner" in set(export_table(coder, scope, Part.CODES, with_text=False)["coder"])


def test_an_earlier_rounds_codes_are_hidden_while_the_post_is_to_be_coded_again(team):
    coder, _ = team.add("coder-a")
    first, rows = begin(team, coder, limit=2)
    for row in rows:
        code(coder, first, row, "sarcasm")
    close_round(team.owner, first)
    start_round(team.owner, draw(team.owner, team.corpus, Queue.ERRORS, team.run, 1, again=True))
    assert list(review(team.owner, first).items) == rows[1:]


def test_a_post_to_be_labelled_blind_shows_no_label_anywhere_until_its_round_closes(team):
    coder, _ = team.add("coder-a")
    errors, _ = begin(team, coder, limit=None)
    round_, rows = begin(team, coder, queue=Queue.RECODE)
    posts = load_posts(team.corpus)
    for row in rows:
        code(coder, round_, row, "stress")

    assert set(posts.index) - set(visible(coder, posts).index) == set(rows)
    assert len(visible(team.owner, posts)) == len(posts)
    with pytest.raises(UserError, match="blind"):
        check_text(coder, f"  {posts['text'][rows[0]].upper()}\n")
    check_text(coder, "Another post")
    assert [card.facts for card in coding_sheet(coder, round_).cards] == [{}] * 12
    sheet = coding_sheet(coder, errors)
    assert sheet.withheld == 6 and not {card.row for card in sheet.cards} & set(rows)

    close_round(team.owner, round_)
    assert len(visible(coder, posts)) == len(posts)


def test_agreement_counts_corrections_made_alone_and_none_made_after_a_look(team):
    coder, _ = team.add("coder-a")
    round_, rows = begin(team, team.owner, coder, limit=4)
    code(team.owner, round_, rows[0], "mixed_sentiment")
    for row, mine, theirs in zip(rows, "ssoo", "ssos", strict=True):
        code(team.owner, round_, row, {"s": "sarcasm", "o": "other"}[mine])
        code(coder, round_, row, {"s": "sarcasm", "o": "other"}[theirs])
    # Eight values, five and three, with one clash: 1 − 7 × 1 / (5 × 3).
    assert round_agreement(team.owner, round_).overall.value == pytest.approx(8 / 15)
    assert outcomes(team.owner, round_) == [Outcome.AGREED] * 3 + [Outcome.DISPUTED]

    code(team.owner, round_, rows[3], "sarcasm")
    code(team.owner, round_, rows[0], "other", ruling=True)
    found = round_agreement(team.owner, round_)
    assert (found.overall.value, found.dependent) == (pytest.approx(8 / 15), 1)
    assert found.table["value"].iloc[8] == pytest.approx(0.5)
    assert outcomes(team.owner, round_) == [Outcome.ADJUDICATED] + [Outcome.AGREED] * 3


def test_a_round_that_is_not_blind_shows_others_codes_and_counts_none_made_beside_them(team):
    (first, _), (second, _) = team.add("coder-a"), team.add("coder-b")
    round_, rows = begin(team, first, second, limit=2, blind=False)
    code(first, round_, rows[0], "sarcasm")
    assert [name for name, _ in coding_sheet(second, round_).cards[0].others] == ["coder-a"]
    code(second, round_, rows[0], "sarcasm")
    found = round_agreement(team.owner, round_)
    assert (found.overall.posts, found.dependent) == (0, 1)


def test_renaming_merging_and_retiring_keep_the_codes(team):
    coder, _ = team.add("coder-a")
    round_, rows = begin(team, team.owner, coder, limit=3)
    for row, mine, theirs in zip(
        rows, ["sarcasm", "other", "sarcasm"], ["sarcasm", "other", "idiomatic_language"], strict=True
    ):
        code(team.owner, round_, row, mine)
        code(coder, round_, row, theirs)

    def counts():
        table = analyse_errors(team.owner, team.corpus).table
        return dict(table.loc[table["posts"] > 0, ["name", "posts"]].to_numpy())

    first = book = codebooks.load_codebook(team.owner, Task.ERRORS)
    book = codebooks.reword_category(team.owner, book, "sarcasm", "Figurative", "Not literal.", "", "f")
    book = codebooks.merge_categories(team.owner, book, "idiomatic_language", "sarcasm")
    book = codebooks.retire_category(team.owner, book, "other")
    book = codebooks.add_category(team.owner, book, "Quotation", "Someone else's words.")
    assert counts() == {"Figurative": 2, "Other (retired)": 1}
    table = round_agreement(team.owner, round_).table
    # Nobody was offered the new category, so nobody has rejected it.
    assert table[table["statistic"] == ALPHA].set_index("category")["posts"]["Quotation"] == 0
    book = codebooks.restore_category(team.owner, book, "idiomatic_language")
    assert counts() == {"Figurative": 1, "Other (retired)": 1}
    assert len({category.shortcut for category in book.active}) == len(book.active)
    assert codebooks.load_codebook(team.owner, Task.ERRORS, 1) == first
    with pytest.raises(UserError, match="Someone else"):
        codebooks.retire_category(team.owner, first, "sarcasm")


def test_no_edit_or_code_can_make_a_label_ambiguous(team):
    book = codebooks.load_codebook(team.owner, Task.LABELS)
    with pytest.raises(UserError, match="label itself"):
        codebooks.retire_category(team.owner, book, "no_stress")
    with pytest.raises(UserError, match="change labels"):
        codebooks.merge_categories(team.owner, book, "coping", "concealment")
    with pytest.raises(UserError, match="belongs to"):
        codebooks.add_category(team.owner, book, "Joy", "Delight in one's identity.", shortcut="1")
    round_, rows = begin(team, queue=Queue.RANDOM)
    assert "both" in code(team.owner, round_, rows[0], "no_stress", "concealment")
    code(team.owner, round_, rows[0], "coping")
    assert coding_sheet(team.owner, round_).coded == 0
