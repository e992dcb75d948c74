"""Queues, and the corpus versions that their labels make."""

import numpy as np
import pandas as pd
import pytest

from msd_core.coding import queues
from msd_core.coding.codes import Outcome, Settlement
from msd_core.coding.relabelling import Change, Label, relabel
from msd_core.corpus.source import Source
from msd_core.errors import UserError
from msd_core.workspace.browsing.feedback import give_verdict
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import close_round, start_round
from msd_core.workspace.coding.saving import submit
from msd_core.workspace.coding.versions import make_version, plan_version
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.contents.exporting import export_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import find_run
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.team import code, move
from tests.tiny import toy_posts

ANSWERS = ("no_stress", "stress")


def rows_of(team, queue, limit=None):
    return draw(team.owner, team.corpus, queue, team.run, limit).rows


def wrong(team, run):
    posts = load_predictions(team.owner, run).query("split in ['validation', 'test']")
    return set(posts.index[posts["flagged"] != posts["label"]])


def label(team, drawn, labels, **options):
    round_ = start_round(team.owner, drawn, **options)
    submit(team.owner, [move(team.owner, round_, row, *keys) for row, keys in labels.items()])
    close_round(team.owner, round_)


def test_the_error_queues_hold_what_they_say(team):
    errors, labels = wrong(team, team.run), load_posts(team.corpus)["label"]
    assert set(rows_of(team, Queue.ERRORS)) == errors
    assert set(rows_of(team, Queue.MISSED)) == {row for row in errors if labels[row] == 1} != set()
    assert set(rows_of(team, Queue.FALSE_ALARMS)) == {row for row in errors if labels[row] == 0} != set()
    assert set(rows_of(team, Queue.EVERY_MODEL)) == errors & wrong(team, team.other_run)


def test_an_abstention_is_neither_an_error_nor_a_right_answer():
    def run(*flagged):
        columns = {"label": 1, "split": "test", "trained_on": False, "flagged": pd.array(flagged, "Int8")}
        return pd.DataFrame(columns)

    shown = run(0, 0, 0, None, 1)
    assert sorted(queues.errors(shown)) == [0, 1, 2]
    assert list(queues.errors_of_all(shown, [run(0, None, 1, 0, 0), run(None, None, 0, 0, 0)])) == [0]


def test_cross_validation_finds_the_flipped_training_labels(team):
    posts = load_posts(team.corpus)
    flipped = set(posts.index[(posts["split"] == "train") & (posts.index % 5 == 0)])
    found = rows_of(team, Queue.LABEL_ERRORS, len(flipped))
    assert set(posts.loc[found, "split"]) == {"train"}
    assert len(flipped.intersection(found)) > 0.85 * len(flipped)


def test_uncertain_posts_come_first_and_join_train_only(team):
    before, drawn = (
        load_predictions(team.owner, team.run),
        draw(team.owner, team.corpus, Queue.UNCERTAIN, team.run),
    )
    held_out = set(before.loc[before["split"].isin(["validation", "test"]), "group"])
    unlabelled = before[before["label"].isna()]
    assert (
        set(drawn.rows) == set(unlabelled.index[~unlabelled["group"].isin(held_out)]) != set(unlabelled.index)
    )
    doubt = (before.loc[drawn.rows, "raw_probability"] - team.run.facts.rule.threshold).abs()
    assert doubt.is_monotonic_increasing
    judged = evaluate(team.owner, team.run).metrics

    label(team, drawn, {row: ["stress", "concealment"] if row % 2 else ["no_stress"] for row in drawn.rows})
    corpus = make_version(team.owner, team.corpus)
    after = load_posts(corpus)
    assert (corpus.number, corpus.report.unlabelled) == (2, 120 - len(drawn.rows))
    assert set(after.loc[drawn.rows, "split"]) == {"train"}
    assert after.loc[drawn.rows, "concealment"].tolist() == [row % 2 for row in drawn.rows]
    old = load_posts(team.corpus)
    pd.testing.assert_frame_equal(after.drop(index=drawn.rows)[old.columns], old.drop(index=drawn.rows))
    with pytest.raises(UserError, match="No settled label differs"):
        make_version(team.owner, corpus)

    assert evaluate(team.owner, find_run(team.owner, team.run.name)).metrics == judged
    again = train(team.owner, TrainingRequest("logreg", "toy"))
    assert (again.corpus.number, again.targets) == (2, ("label", "concealment"))
    assert load_predictions(team.owner, again)["flagged"].notna().all()


def test_a_held_out_label_changes_only_with_a_blind_partner_that_the_run_got_right(team):
    drawn, errors = draw(team.owner, team.corpus, Queue.RECODE, team.run, 10), wrong(team, team.run)
    suspects = [row for row in drawn.rows if row in errors]
    assert (len(drawn.rows), len(suspects)) == (10, 5)
    assert not errors & {drawn.partners[row] for row in suspects}
    with pytest.raises(UserError, match="Keep it blind"):
        start_round(team.owner, drawn, blind=False)

    old, alone = load_posts(team.corpus), suspects[0]
    coded = [row for row in drawn.rows if row != drawn.partners[alone]]
    label(team, drawn, {row: [ANSWERS[1 - old["label"][row]]] for row in coded})
    assert plan_version(team.owner, team.corpus).counts == {
        Change.CORRECTED_HELD_OUT: 8,
        Change.UNCONTROLLED: 1,
    }
    new = load_posts(make_version(team.owner, team.corpus))
    assert set(old.index[(new["label"] != old["label"]).fillna(False)]) == set(coded) - {alone}
    assert new["split"].equals(old["split"])
    assert wrong(team, find_run(team.owner, team.run.name)) == errors == set(rows_of(team, Queue.ERRORS))


def test_an_adjudicator_cannot_give_a_held_out_post_a_label_that_no_blind_coder_gave(team):
    coders = [team.add(name)[0] for name in ("coder-a", "coder-b")]
    drawn, old = draw(team.owner, team.corpus, Queue.AUDIT, limit=3), load_posts(team.corpus)["label"]
    round_ = start_round(team.owner, drawn, [coder.person for coder in coders])
    agreed, disputed, _uncoded = drawn.rows
    for number, coder in enumerate(coders):
        code(coder, round_, agreed, ANSWERS[old[agreed]])
        code(coder, round_, disputed, ANSWERS[number])
    close_round(team.owner, round_)
    for row in drawn.rows:
        assert not code(team.owner, round_, row, ANSWERS[1 - old[row]], ruling=True)
    assert plan_version(team.owner, team.corpus).counts[Change.UNCONTROLLED] == 2
    new = load_posts(make_version(team.owner, team.corpus))["label"]
    assert old.index[(new != old).fillna(False)].tolist() == [disputed]


@pytest.mark.parametrize(("uncertain", "fair"), [(6, True), (7, False)])
def test_what_uncertainty_leaves_behind_is_no_fair_sample_to_hold_out(team, uncertain, fair):
    for queue, limit in ((Queue.UNCERTAIN, uncertain), (Queue.RANDOM, None)):
        drawn = draw(team.owner, team.corpus, queue, team.run, limit)
        label(team, drawn, {row: [ANSWERS[row % 2]] for row in drawn.rows})
    plan = plan_version(team.owner, team.corpus)
    assert (Change.NEW_HELD_OUT in plan.counts, plan.skimmed_rounds) == (fair, 1 - fair)


def test_a_corrected_label_reaches_every_copy_of_its_text(template):
    old = load_posts(template.corpus)
    first, copy = old.index[(old["split"] == "train") & (old["label"] == 0)][:2]
    old.loc[copy, ["text", "text_key"]] = old.loc[first, ["text", "text_key"]]
    new = relabel(old, [Label(first, Settlement(Outcome.SINGLE, frozenset(["stress"])))]).posts
    assert old.index[(new["label"] != old["label"]).fillna(False)].tolist() == [first, copy]


def test_a_model_labelled_corpus_with_a_few_corrections_imports_back_as_it_was(team):
    def imported(table, name):
        return import_corpus(team.owner, Source("posts.csv", table.to_csv(index=False).encode()), name)

    corpus = imported(toy_posts(200).assign(label_source="machine"), "machine")
    drawn = draw(team.owner, corpus, Queue.AUDIT, limit=3)
    label(team, drawn, {row: ["stress"] for row in drawn.rows})
    corpus = make_version(team.owner, corpus)
    names = ["post_id", "label", "label_source", "split"]
    before, after = load_posts(corpus), load_posts(imported(export_posts(team.owner, corpus), "again"))
    assert before["label_source"].value_counts()["human"] >= 3
    pd.testing.assert_frame_equal(after[names], before[names])


def test_a_random_recoding_of_held_out_posts_needs_no_run(team):
    drawn, old = draw(team.owner, team.corpus, Queue.AUDIT, limit=20), load_posts(team.corpus)
    assert 0 < len(wrong(team, team.run).intersection(drawn.rows)) < 10
    with pytest.raises(UserError, match="Keep it blind"):
        start_round(team.owner, drawn, blind=False)
    label(team, drawn, {row: [ANSWERS[1 - old["label"][row]]] for row in drawn.rows[:3]})
    assert plan_version(team.owner, team.corpus).counts == {Change.CORRECTED_HELD_OUT: 3}


def test_gold_label_wrong_changes_no_label_but_queues_a_blind_recoding(team):
    drawn = draw(team.owner, team.corpus, Queue.ERRORS, team.run, 2)
    label(team, drawn, dict(zip(drawn.rows, [["gold_label_wrong"], ["other"]], strict=True)))
    assert plan_version(team.owner, team.corpus).counts == {}
    doubted = draw(team.owner, team.corpus, Queue.DOUBTED, team.run)
    assert set(doubted.rows) == {drawn.rows[0], doubted.partners[drawn.rows[0]]}
    with pytest.raises(UserError, match="owner coded some of these"):
        start_round(team.owner, doubted)
    assert start_round(team.owner, doubted, [team.add("coder-a")[0].person]).blind


def test_clinicians_disagreements_are_queued_and_held_out_ones_get_partners(team):
    viewer, _ = team.add("viewer-a", "viewer")
    posts = load_posts(team.corpus)
    (trained, agreed), (tested,) = (
        posts.index[posts["split"] == "train"][:2],
        posts.index[posts["split"] == "test"][:1],
    )
    for row in (trained, agreed, tested):
        give_verdict(viewer, team.corpus, int(row), team.run, flagged=True, agrees=bool(row == agreed))
    drawn = draw(team.owner, team.corpus, Queue.CLINICIANS, team.run)
    assert set(drawn.rows) == {trained, tested, drawn.partners[tested]}
    without_a_run = draw(team.owner, team.corpus, Queue.CLINICIANS)
    assert (without_a_run.rows, without_a_run.unpaired) == ([trained], 1)


def test_disputed_labels_and_open_rounds_wait(team):
    coder, _ = team.add("coder-a")
    drawn = draw(team.owner, team.corpus, Queue.UNCERTAIN, team.run, 2)
    round_ = start_round(team.owner, drawn, [team.owner.person, coder.person])
    for row, theirs in zip(drawn.rows, ANSWERS, strict=True):
        code(team.owner, round_, row, "stress")
        code(coder, round_, row, theirs)
    assert plan_version(team.owner, team.corpus).counts == {}
    close_round(team.owner, round_)
    plan = plan_version(team.owner, team.corpus)
    assert (plan.counts, plan.disputed) == ({Change.NEW_IN_TRAIN: 1}, 1)
    code(team.owner, round_, drawn.rows[0], "no_stress", ruling=True)
    assert load_posts(make_version(team.owner, team.corpus)).loc[drawn.rows, "label"].tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_no_mix_of_new_labels_moves_a_post_or_leaks_one(template, seed):
    random = np.random.default_rng(seed)
    # Gaps in the index, as withdrawn posts leave.
    old = load_posts(template.corpus).sample(frac=0.9, random_state=random).sort_index()
    labels = [
        Label(row, Settlement(Outcome.SINGLE, frozenset([random.choice(ANSWERS)])), random.random() < 0.8)
        for row in random.choice(600, 500).tolist()
    ]
    new = relabel(old, labels).posts
    labelled, held_out = old["label"].notna(), queues.is_held_out(old)
    assert new[["post_id", "text", "group"]].equals(old[["post_id", "text", "group"]])
    assert new["split"][labelled].equals(old["split"][labelled])
    assert new[held_out].equals(old[held_out])
    assert ((new["split"] == "unassigned") == new["label"].isna()).all()
    assert new[new["label"].notna()].groupby("group")["split"].nunique().max() == 1
    at_random = {one.row: one.at_random for one in labels}
    joined = new.index[queues.is_held_out(new) & ~held_out]
    assert len(joined) and all(at_random[row] for row in joined)
