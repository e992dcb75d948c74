import numpy as np
import pandas as pd
import pytest

from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError
from msd_core.store.workspace import open_workspace
from msd_core.workspace.audits.auditing import slice_columns
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.dating import post_dates
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.trends import correcting
from msd_core.workspace.trends.correcting import CannotCorrectError
from msd_core.workspace.trends.event_effects import event_effect
from msd_core.workspace.trends.grouping import grouping_choices
from msd_core.workspace.trends.rates import TrendOptions, trend
from tests.misleading import add_corpus, misleading_posts, year_of_posts


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return open_workspace(tmp_path_factory.mktemp("trends"))


@pytest.fixture(scope="module")
def run(workspace):
    add_corpus(workspace, "taught", misleading_posts(2000, 0.5, seed=0))
    return train(workspace, TrainingRequest("logreg", "taught"))


@pytest.fixture(scope="module")
def year(workspace):
    return add_corpus(workspace, "year", year_of_posts(seed=1))


def test_an_unlabelled_corpus_is_scored_and_corrected_from_validation(workspace, run, year):
    found = trend(workspace, run, year)
    table = found.table()
    assert table["group"].tolist() == [f"2024-{month:02}" for month in range(1, 13)]
    assert found.correction.source == "validation"
    assert abs(table["estimate"][:6].mean() - 0.1) < abs(table["raw"][:6].mean() - 0.1) / 2
    weeks = trend(workspace, run, year, TrendOptions("week")).table()["group"]
    assert weeks[:2].tolist() == ["2024-01-01", "2024-02-05"]


def test_an_event_leaves_out_the_month_that_it_falls_in(workspace, run, year):
    effect = event_effect(workspace, run, year, "1 July 2024", TrendOptions("all"))
    assert (effect.before, effect.after) == (6, 6)
    assert 0 < effect.change.low < 0.5 < effect.change.high
    assert effect.describe().startswith("The rate rose")
    early, late = (event_effect(workspace, run, year, day) for day in ("2024-07-04", "2024-07-06"))
    assert (early.after, early.change) == (5, late.change)
    with pytest.raises(UserError, match="has 1 before and 11 after"):
        event_effect(workspace, run, year, "2024-02-01")


def test_labelled_posts_count_as_labelled_and_trained_on_posts_never_by_the_model(workspace, run):
    posts = load_posts(run.corpus)
    labelled = trend(workspace, run, run.corpus)
    assert labelled.correction is None
    assert labelled.table().loc[0, ["n", "estimate"]].tolist() == [len(posts), posts["label"].mean()]
    alone = trend(workspace, run, run.corpus, TrendOptions(use_labels=False))
    assert alone.left_out == {"trained_on": (posts["split"] == "train").sum()}
    assert post_dates(run.corpus) is None


def test_the_corpus_own_labels_measure_errors_that_do_not_carry_over(workspace, run):
    posts = misleading_posts(2500, 0.3, seed=2, hit=0.95, false_alarm=0.45)[["text", "label"]]
    posts["label"] = posts["label"].where(posts.index < 500).astype("Int8")
    taught = load_posts(run.corpus).query("split == 'train'")[["text", "label"]][:50]
    corpus = add_corpus(workspace, "shifted", pd.concat([posts, taught]))
    found = trend(workspace, run, corpus)
    reported = found.as_dict()["error_rates"]
    assert (reported["source"], reported["positives"] + reported["negatives"]) == ("corpus", 500)
    assert found.table().loc[0, "estimate"] == pytest.approx(0.3, abs=0.06)
    assert trend(workspace, run, corpus, TrendOptions(use_labels=False)).table().loc[0, "estimate"] > 0.42


def test_another_models_labels_and_posts_that_cannot_be_judged_do_not_count(workspace, run):
    posts = misleading_posts(200, 0.5, seed=3)[["text"]].assign(
        label=[1] * 190 + [0] * 10, label_source="machine"
    )
    posts.loc[:4, "text"] = [f"afraid {number}" for number in range(5)]
    found = trend(workspace, run, add_corpus(workspace, "machine", posts))
    assert found.left_out == {"cannot_judge": 5}
    assert found.table().loc[0, "estimate"] < 0.7


def test_bare_labels_are_corrected_and_abstentions_left_out(workspace, run, monkeypatch):
    stored = correcting.load_predictions

    def bare(*arguments):
        posts = stored(*arguments)
        return posts.assign(probability=np.nan, flagged=posts["flagged"].mask(posts.index % 10 == 0))

    monkeypatch.setattr(correcting, "load_predictions", bare)
    found = trend(workspace, run, add_corpus(workspace, "bare", misleading_posts(300, 0.4, seed=4)[["text"]]))
    group, rates = found.table().iloc[0], found.correction
    assert found.left_out == {"no_answer": 30}
    gap = rates.found - rates.false_alarms
    assert group["estimate"] == pytest.approx((group["raw"] - rates.false_alarms) / gap)


def test_a_weak_run_is_refused(workspace, year):
    add_corpus(workspace, "noise", misleading_posts(400, 0.5, seed=5, hit=0.5, false_alarm=0.5))
    with pytest.raises(CannotCorrectError, match="too weak to correct"):
        trend(workspace, train(workspace, TrainingRequest("logreg", "noise")), year)


@pytest.mark.parametrize("role", [None, ""])
def test_a_group_of_few_authors_is_hidden_and_cannot_be_had_by_subtraction(workspace, run, role):
    posts = misleading_posts(240, 0.5, seed=6)[["text"]].assign(
        subreddit=["big"] * 150 + ["middle"] * 60 + ["secret"] * 30,
        author=[f"writer{number}" for number in range(210)] + ["one", "two", "three"] * 10,
    )
    corpus = add_corpus(workspace, f"authors {role}", posts, ImportOptions(author=role))
    found = trend(workspace, run, corpus, TrendOptions("subreddit"))
    assert found.table()[["group", "n", "counted"]].to_numpy().tolist() == [
        ["big", 150, 143],
        ["middle", 60, 60],
    ]
    assert found.notes[0].startswith("203 posts counted by the model")
    assert "secret" not in str(found.as_dict())
    assert (found.hidden_groups, found.left_out) == (1, {"hidden_group": 30, "anonymity": 7})
    assert "meta:author" not in slice_columns(corpus)
    with pytest.raises(UserError, match="anonymous"):
        trend(workspace, run, corpus, TrendOptions("author"))


def test_n_is_every_post_and_raw_is_the_share_that_predict_flags(workspace, run):
    posts = year_of_posts(seed=7, per_month=30)[:90]
    posts.loc[:2, "text"] = ["ok", "so so", "…"]
    found = trend(workspace, run, add_corpus(workspace, "short", posts))
    flags = predict_texts(run, posts["text"].tolist())["flagged"].astype(float).groupby(posts["created"])
    assert found.table()[["n", "counted"]].to_numpy().tolist() == [[30, 27], [30, 30], [30, 30]]
    assert found.table()["raw"].tolist() == pytest.approx(flags.mean().tolist())
    assert (found.hidden_groups, found.left_out) == (0, {"cannot_judge": 3})


def test_a_hidden_group_costs_small_groups_a_few_posts_and_not_their_rates(workspace, run):
    sites = ["a"] * 15 + ["b"] * 14 + ["c"] * 12 + ["secret"] * 2
    corpus = add_corpus(workspace, "sites", misleading_posts(43, 0.5, seed=8)[["text"]].assign(site=sites))
    table = trend(workspace, run, corpus, TrendOptions("site")).table()
    assert table[["n", "counted"]].to_numpy().tolist() == [[15, 10], [14, 11], [12, 12]]


def test_columns_named_like_our_groupings_and_dates_of_something_else(workspace, run):
    posts = year_of_posts(seed=9, per_month=20)[:40].assign(week=[1, 2] * 20, Factor=["x", "y"] * 20)
    corpus = add_corpus(workspace, "clashing", posts)
    assert grouping_choices(corpus) == ("month", "week", "all", "meta:week", "meta:Factor")
    expected = {"Week": ["2024-01-01", "2024-02-05"], "meta:week": ["1", "2"], "Factor": ["x", "y"]}
    for by, groups in expected.items():
        assert trend(workspace, run, corpus, TrendOptions(by)).table()["group"].tolist() == groups
    born = add_corpus(workspace, "born", posts[["text"]].assign(birth_date=posts["created"]))
    with pytest.raises(UserError, match=r"--date-column: 'birth_date'\. --by can be: 'all'\.$"):
        trend(workspace, run, born, TrendOptions("month"))


def test_factors(workspace, run):
    by_factor = trend(workspace, run, run.corpus, TrendOptions("factor")).table()
    one = trend(workspace, run, run.corpus, TrendOptions(factor="Identity concealment")).table()
    assert by_factor["group"].tolist() == ["Concealment"]
    assert (
        by_factor["estimate"].item() == one["estimate"].item() == load_posts(run.corpus)["concealment"].mean()
    )
