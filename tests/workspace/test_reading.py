"""What a clinician is shown, and what becomes of their feedback."""

import shutil
from concurrent.futures import wait
from dataclasses import replace

import pandas as pd
import pytest

from msd_core.errors import UserError
from msd_core.store.corpora import save_version
from msd_core.store.workspace import VISITOR, open_workspace
from msd_core.workspace.access.people import acting_as
from msd_core.workspace.browsing.feedback import (
    disagreements,
    give_verdict,
    objections,
    set_follow_up,
    set_note,
)
from msd_core.workspace.browsing.listing import Filters, Mark, Order, band_counts, select_posts
from msd_core.workspace.browsing.reading import (
    Reading,
    export_table,
    read_typed,
    readable_posts,
    refreshed,
    start_reading,
    with_feedback,
)
from msd_core.workspace.browsing.supporting import start_search
from msd_core.workspace.browsing.trusting import outcomes_at, promise_misses
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import start_round
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import delete_run, find_run
from msd_core.workspace.explaining import subjects
from msd_core.workspace.explaining.resembling import similar_posts
from msd_core.workspace.modelling.loading import using_model
from msd_core.workspace.modelling.scoring import predict_file, predict_texts
from msd_core.workspace.safekeeping.erasing import withdraw
from tests.clinic import ODD_POSTS, TELLING, Clinic, csv, make_clinic


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return make_clinic(open_workspace(tmp_path_factory.mktemp("clinic")))


@pytest.fixture
def clinic(template, tmp_path):
    workspace = open_workspace(shutil.copytree(template.owner.home, tmp_path / "home"))
    runs = [find_run(workspace, run.name) for run in (template.run, template.imported)]
    return Clinic(workspace, find_corpus(workspace, "clinic"), *runs)


def marked(workspace, clinic, mark, cutoff=None):
    reading = Reading(clinic.corpus, clinic.run)
    posts = with_feedback(workspace, reading, readable_posts(workspace, reading, cutoff))
    return select_posts(posts, Filters(mark=mark)).posts.index.tolist()


def test_text_that_cannot_be_judged_keeps_only_its_raw_score(template):
    texts = [ODD_POSTS["short"], ODD_POSTS["spanish"], "😭", TELLING]
    in_file = predict_file(template.owner, template.run, csv(pd.DataFrame({"text": texts})))
    for table in (predict_texts(template.run, texts), in_file):
        reasons = [f"cannot judge: {reason}" for reason in ("too_short", "unfamiliar", "no_words")]
        assert table["status"].tolist() == [*reasons, "ok"]
        for name in ("probability", "flagged", "concealment"):
            assert table[name].notna().tolist() == [False, False, False, True]
        assert table["raw_probability"].notna().all()

    posts = readable_posts(template.owner, Reading(template.corpus, template.run), cutoff=0.0)
    assert posts.loc[posts["flagged"].isna(), "post_id"].tolist() == ["short", "spanish"]
    assert load_predictions(template.owner, template.run)["flagged"].notna().all()


def test_validation_chooses_the_cutoff_and_test_gives_the_counts(template):
    workspace, run = template.owner, template.run
    assert outcomes_at(workspace, run, None).found == run.facts.test.confusion.tp
    promise = promise_misses(workspace, run, 0.1)
    stress = load_predictions(workspace, run).query("label == 1")
    validation, test = (
        stress.loc[stress["split"] == split, "probability"] for split in ("validation", "test")
    )
    assert 29 <= promise.stress_posts == len(validation) < 46
    assert promise.cutoff == validation.min()
    assert outcomes_at(workspace, run, promise.cutoff).missed == (test < promise.cutoff).sum()
    assert promise_misses(workspace, run, 0.05).cutoff is None


def test_an_imported_run_counts_its_abstentions_and_what_it_was_not_asked(template):
    posts = readable_posts(template.owner, Reading(template.corpus, template.imported))
    assert band_counts(posts) == {"Likely": 2, "Unlikely": 1, "No answer": 1, "Not scored": 750}
    outcomes = outcomes_at(template.owner, template.imported, None)
    assert (outcomes.found, outcomes.missed, outcomes.stress_unanswered, outcomes.posts) == (2, 1, 1, 4)
    assert promise_misses(template.owner, template.imported, 0.2).cutoff is None


def test_the_search_for_a_sentence_does_not_wait_for_the_model(clinic):
    row = clinic.row("long")
    with using_model(clinic.run):
        search = start_search(clinic.run, clinic.corpus, {row: True, 0: True})
        assert not search[row].done()
    wait(search.values())
    assert ODD_POSTS["long"][slice(*search[row].result())] == TELLING
    away = start_search(clinic.run, clinic.corpus, {row: False})[row].result()
    assert TELLING not in ODD_POSTS["long"][slice(*away)]
    assert search[0].result() is None


def test_similar_posts_are_other_training_posts(template):
    text = load_posts(template.corpus).query("split == 'train' and concealment == 1")["text"].iloc[0]
    similar = similar_posts(template.owner, template.run, text)
    assert similar["split"].tolist() == ["train"] * 3
    assert similar["text"].str.contains("hiding").all()
    assert text not in similar["text"].tolist()
    assert similar_posts(template.owner, template.run, "zebrafish").empty


def test_feedback_is_each_persons_own_and_only_disagreements_reach_researchers(clinic):
    (first, _), (second, _) = clinic.add("reader-a"), clinic.add("reader-b")
    corpus, run, row = clinic.corpus, clinic.run, clinic.row("long")
    for reader in (first, second):
        give_verdict(reader, corpus, row, run, flagged=True, agrees=False)
    give_verdict(first, corpus, row, clinic.imported, flagged=True, agrees=False)
    give_verdict(first, corpus, 3, run, flagged=True, agrees=False)
    give_verdict(first, corpus, 6, run, flagged=True, agrees=False)
    give_verdict(first, corpus, 6, run, flagged=True, agrees=True)
    set_note(first, corpus, row, "ask a@example.org")
    set_note(first, corpus, 6, "private")
    set_follow_up(first, corpus, 6, True)

    assert list(disagreements(clinic.owner, corpus)["people"].items()) == [(row, 2), (3, 1)]
    assert set(objections(clinic.owner, corpus)["note"]) == {"", "ask [email]"}
    assert (marked(first, clinic, Mark.FOLLOW_UP), marked(second, clinic, Mark.FOLLOW_UP)) == ([6], [])
    assert marked(first, clinic, Mark.NOTED) == [6, row]
    assert (marked(first, clinic, Mark.DISPUTED), marked(clinic.owner, clinic, Mark.DISPUTED)) == (
        [],
        [3, row],
    )
    # With nothing flagged, someone who saw no stress now agrees.
    assert (marked(second, clinic, Mark.AGREED), marked(second, clinic, Mark.AGREED, 1.1)) == ([], [row])

    give_verdict(first, corpus, 3, run, flagged=True, agrees=None)
    delete_run(clinic.owner, run)
    assert disagreements(clinic.owner, corpus).index.tolist() == [row]
    assert refreshed(first, Reading(corpus, run)) is None


def test_feedback_that_is_refused(clinic):
    viewer, _ = clinic.add("reader-a")
    with pytest.raises(UserError, match="read-only"):
        set_follow_up(acting_as(clinic.owner, VISITOR), find_corpus(clinic.owner, "demo"), 0, True)
    with pytest.raises(UserError, match="no longer open"):
        set_follow_up(viewer, clinic.corpus, 10**6, True)
    with pytest.raises(UserError, match="Shorten it"):
        set_note(viewer, clinic.corpus, 0, "x" * 2001)
    with pytest.raises(UserError, match="viewer may not"):
        disagreements(viewer, clinic.corpus)


def test_an_export_without_text_quotes_nothing(clinic):
    reading, row = Reading(clinic.corpus, clinic.run), clinic.row("long")
    set_note(clinic.owner, clinic.corpus, row, TELLING)
    posts = readable_posts(clinic.owner, reading).loc[[row]]
    full = export_table(clinic.owner, reading, posts, text=True).iloc[0]
    assert (full["call"], full["note"], full["text"]) == ("Likely", TELLING, ODD_POSTS["long"])
    assert "Concealment" in full["factors_found"]
    assert "afraid" not in export_table(clinic.owner, reading, posts, text=False).to_csv()


def test_a_run_is_read_with_the_labels_that_it_was_judged_on(clinic):
    posts = load_posts(clinic.corpus, metadata=True)
    newer = save_version(clinic.owner, clinic.corpus, posts.assign(label=1 - posts["label"]))
    assert readable_posts(clinic.owner, start_reading(clinic.owner, newer, clinic.run))["label"].equals(
        posts["label"]
    )
    assert start_reading(clinic.owner, newer, None).corpus == newer


def test_a_post_to_be_labelled_blind_is_shown_nowhere(clinic):
    coder, _ = clinic.add("coder-a", "coder")
    posts = load_posts(clinic.corpus)
    row = similar_posts(coder, clinic.run, TELLING).index[0]
    drawn = draw(clinic.owner, clinic.corpus, Queue.RECODE, clinic.run)
    start_round(clinic.owner, replace(drawn, rows=[int(row)]), [coder.person])

    reading = Reading(clinic.corpus, clinic.run)
    assert posts.index.difference(readable_posts(coder, reading).index).tolist() == [row]
    assert row in readable_posts(clinic.owner, reading).index
    assert row not in similar_posts(coder, clinic.run, TELLING).index
    with pytest.raises(UserError, match="blind"):
        read_typed(coder, clinic.run, posts.loc[row, "text"])
    with pytest.raises(UserError, match="no longer open"):
        set_follow_up(coder, clinic.corpus, row, True)


def test_an_open_list_follows_a_withdrawal(clinic):
    reading, row = Reading(clinic.corpus, clinic.run), clinic.row("long")
    give_verdict(clinic.owner, clinic.corpus, row, clinic.run, flagged=True, agrees=False)
    withdraw(clinic.owner, clinic.corpus, ["long"])
    reading = refreshed(clinic.owner, reading)
    posts = readable_posts(clinic.owner, reading)
    assert row not in posts.index
    assert posts.loc[posts["band"] == "Cannot judge", "post_id"].tolist() == ["short", "spanish"]
    assert disagreements(clinic.owner, reading.corpus).empty


def test_a_factors_clearest_posts_come_first(template):
    posts = readable_posts(template.owner, start_reading(template.owner, template.corpus, template.run))
    listed = select_posts(posts, Filters(found="concealment", order=Order.MOST_LIKELY)).posts
    assert listed["probability:concealment"].is_monotonic_decreasing
    assert not listed["probability"].is_monotonic_decreasing


def test_explain_names_the_factors_that_the_card_does(template, monkeypatch):
    workspace, run = template.owner, template.run
    stored = load_predictions(workspace, run).assign(
        **{"flagged:concealment": 1, "probability:concealment": 0.1},
        **{"flagged:dysphoria": 0, "probability:dysphoria": 0.4},
    )
    monkeypatch.setattr(subjects, "load_predictions", lambda *_: stored)
    answer = subjects.answer_for(workspace, run, subjects.stored_subject(workspace, run.corpus, 0))
    assert (answer["flagged:concealment"], answer["flagged:dysphoria"]) == (0, 1)
