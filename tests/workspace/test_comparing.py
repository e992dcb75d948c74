import subprocess
import sys

import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, f1_score, precision_score

from msd_core.corpus.source import Source
from msd_core.evaluation.sharing import LeftOut
from msd_core.store.corpora import load_posts, save_version
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.modelling import comparisons
from msd_core.workspace.modelling.comparing import compare, corpora_for, usual_runs
from msd_core.workspace.modelling.comparison_files import comparison_bytes, comparison_table
from msd_core.workspace.modelling.scoring import score_corpus
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.prompting.outside_runs import import_answers
from tests.biased import HOSTILE, REFUSAL, as_file, biased_corpus, outside_run
from tests.tiny import toy_posts

POSTS = toy_posts(200).assign(text=lambda posts: posts["text"] + " n" + posts.index.astype(str))
POSTS.loc[::7, "label"] ^= 1


@pytest.fixture
def workspace(tmp_path):
    return open_workspace(tmp_path)


def run_on(workspace, name, **splits):
    posts = pd.concat([frame.assign(split=split) for split, frame in splits.items()])
    import_corpus(workspace, Source("posts.csv", posts.to_csv(index=False).encode()), name)
    return train(workspace, TrainingRequest("logreg", name))


@pytest.fixture
def first(workspace):
    return run_on(workspace, "first", train=POSTS[:60], validation=POSTS[60:80], test=POSTS[80:130])


def test_runs_of_two_corpora_meet_on_the_texts_that_they_share(workspace, first):
    relabelled = POSTS[90:93].assign(label=lambda posts: 1 - posts["label"])
    second = run_on(
        workspace,
        "second",
        train=pd.concat([POSTS[130:180], POSTS[80:90]]),
        validation=pd.concat([POSTS[180:], POSTS[93:95]]),
        test=pd.concat([relabelled, POSTS[95:125]]),
    )
    comparison = compare(workspace, [first, second], first.corpus, "test")
    assert load_posts(first.corpus)["text"][comparison.posts.index].tolist() == POSTS["text"][93:125].tolist()
    assert comparison.left_out == LeftOut(trained_on=10, unshared=5, labels_differ=3)
    assert comparison.tuned_on == 2

    labels, table = POSTS["label"][93:125], comparison_table(comparison)
    for row, run in enumerate([first, second]):
        flagged = load_predictions(workspace, run).set_index("text")["flagged"][POSTS["text"][93:125]]
        flagged = flagged.astype(int)
        assert table["f1"][row] == pytest.approx(f1_score(labels, flagged))
        weighted = precision_score(labels, flagged, average="weighted")
        assert table["weighted_precision"][row] == pytest.approx(weighted)
    assert table["accuracy"][2] == pytest.approx(1 - labels.mean())


def test_scoring_a_corpus_makes_it_common_ground(workspace, first):
    second = run_on(workspace, "second", train=POSTS[130:170], validation=POSTS[170:185], test=POSTS[185:])
    assert corpora_for(workspace, [first, second]) == [first.corpus, second.corpus]
    apart = compare(workspace, [first, second], second.corpus, "test")
    assert (apart.entries, apart.left_out.unshared) == ([], 15)

    score_corpus(workspace, first, second.corpus)
    assert corpora_for(workspace, [first, second]) == [second.corpus, first.corpus]
    together = compare(workspace, [first, second], second.corpus, "all")
    assert (len(together.posts), together.left_out.trained_on) == (30, 40)


def test_a_run_that_knows_no_word_of_a_corpus_has_collapsed_on_it(workspace, first):
    foreign = POSTS.assign(text="zz" + POSTS.index.astype(str))
    corpus = import_corpus(workspace, Source("posts.csv", foreign.to_csv(index=False).encode()), "foreign")
    score_corpus(workspace, first, corpus)
    assert compare(workspace, [first], corpus, "test").entries[0].collapsed
    assert not compare(workspace, [first], first.corpus, "test").entries[0].collapsed


@pytest.fixture
def mixed(workspace):
    corpus = biased_corpus(workspace)
    runs = [train(workspace, TrainingRequest("logreg", corpus.name)), outside_run(workspace, corpus)]
    return compare(workspace, runs, corpus, "test")


def test_abstentions_are_left_out_for_all_and_counted_against_their_own_run(workspace, mixed):
    assert (len(mixed.posts), mixed.abstained_on, mixed.left_out.unshared) == (180, 20, 100)
    trained, outside = (load_predictions(workspace, entry.run) for entry in mixed.entries)
    asked, answered = outside["status"] != "not scored", outside["flagged"].notna()
    labels, table = outside["label"].astype(int), comparison_table(mixed)
    for row, flags in enumerate([trained["flagged"], outside["flagged"].fillna(1 - labels)]):
        for column, rows in {"f1": answered, "f1_abstentions_as_errors": asked}.items():
            assert table[column][row] == pytest.approx(f1_score(labels[rows], flags[rows].astype(int)))
    strict = table["f1_abstentions_as_errors"]
    assert table["f1_difference_abstentions_as_errors"][1] == pytest.approx(strict[1] - strict[0])
    assert table["abstained"][:2].tolist() == [0, 20]
    brier = brier_score_loss(labels[answered], trained["probability"][answered])
    assert table["brier"][0] == pytest.approx(brier)
    assert table.loc[1, ["brier", "calibration_error", "roc_auc"]].isna().all()
    assert [entry.curves is None for entry in mixed.entries] == [False, True]
    assert set(mixed.disagreements(workspace)["reason"]) == {f"outside: Because {HOSTILE}"}


def test_a_post_to_be_labelled_blind_is_in_no_list(workspace, mixed, monkeypatch):
    def listed():
        cells = [mixed.entries[1].posts_in(workspace, cell) for cell in ("tn", "fp", "fn", "tp", "abstained")]
        return [set(posts.index) for posts in (*cells, mixed.disagreements(workspace))]

    before = listed()
    hidden = {min(rows) for rows in before}
    monkeypatch.setattr(comparisons, "visible", lambda _, posts: posts[~posts.index.isin(hidden)])
    assert listed() == [rows - hidden for rows in before]


def test_a_run_that_abstained_on_every_shared_post_is_still_compared(workspace, first):
    posts = load_posts(first.corpus).query("split == 'test'")[:12]
    answers = posts[["post_id"]].assign(answer=[REFUSAL] * 11 + ["Yes"])
    later = load_posts(first.corpus).query("split == 'validation'")[["post_id"]][:3].assign(answer=REFUSAL)
    silent = import_answers(workspace, first.corpus, as_file(pd.concat([answers, later])))
    comparison = compare(workspace, [first, silent], first.corpus, "validation")
    assert comparison_table(comparison)["accuracy_abstentions_as_errors"][1] == 0
    assert comparison.disagreements(workspace).empty


def test_answers_are_matched_by_text_with_their_abstentions(workspace, mixed):
    copy = biased_corpus(workspace, "copy")
    matched = compare(workspace, [mixed.entries[1].run], copy, "test").entries[0]
    assert (matched.showing.metrics, matched.strict.metrics) == (
        mixed.entries[1].showing.metrics,
        mixed.entries[1].strict.metrics,
    )


def test_a_run_keeps_its_labels_until_the_newer_version_is_chosen(workspace, first):
    posts = load_posts(first.corpus)
    newer = save_version(workspace, first.corpus, posts.assign(label=1 - posts["label"]))
    second = train(workspace, TrainingRequest("logreg", "first", name="second"))
    assert corpora_for(workspace, [second, first]) == corpora_for(workspace, [first]) == [first.corpus, newer]
    assert corpora_for(workspace, [second]) == [newer]
    old, new = (
        comparison_table(compare(workspace, [first], corpus, "test")) for corpus in (first.corpus, newer)
    )
    assert (old["accuracy"][0], old["corpus_version"][0]) == (first.facts.test.accuracy, 1)
    assert new["accuracy"][0] == pytest.approx(1 - first.facts.test.accuracy)


def test_a_run_on_a_sample_is_named_for_it_and_compared_only_on_request(workspace, first):
    posts = load_posts(first.corpus).query("split == 'test'")[:12]
    others = [train(workspace, TrainingRequest(model, "first")) for model in ("svm", "naive-bayes")]
    sampled = import_answers(workspace, first.corpus, as_file(posts[["post_id"]].assign(answer="Yes")))
    elsewhere = run_on(workspace, "second", train=POSTS[130:170], validation=POSTS[170:185], test=POSTS[185:])
    runs = [elsewhere, sampled, *others[::-1], first]
    assert usual_runs(runs, None, None) == [elsewhere]
    assert usual_runs(runs, first.corpus, None) == [first, *others]
    assert usual_runs(runs, elsewhere.corpus, sampled) == [*others, sampled]
    assert compare(workspace, [first, sampled], first.corpus, "test").narrowest == sampled
    assert compare(workspace, others, first.corpus, "test").narrowest is None


def test_the_table_for_a_paper_has_both_ways_of_counting_abstentions_and_no_markup(mixed):
    latex, table = comparison_bytes(mixed, "tex").decode(), comparison_table(mixed)
    rows = [line.split(" & ") for line in latex.splitlines() if line.startswith("{}")]
    f1 = [*table["f1"], *table["f1_abstentions_as_errors"][:2]]
    assert [row[3][:5] for row in rows] == [f"{value:.3f}" for value in f1]
    assert rows[0][3].endswith(f"{table['f1_low'][0]:.3f},\xa0{table['f1_high'][0]:.3f}]")
    assert "n = 180 test posts" in latex and "n = 200 posts" in latex and "<img" not in latex


def test_comparisons_audits_and_cards_load_no_torch():
    modules = (
        "msd_core.workspace.modelling.comparing, msd_core.workspace.audits.model_cards, "
        "msd_core.figures.reliability"
    )
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
