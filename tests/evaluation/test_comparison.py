import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from msd_core.evaluation.comparison import disagree, f1_difference
from msd_core.evaluation.sharing import LeftOut, match_by_text, share


def test_the_paired_difference_matches_a_naive_bootstrap():
    random = np.random.default_rng(1)
    labels = random.random(400) < 0.3
    better = labels ^ (random.random(400) < 0.1)
    worse = better ^ (random.random(400) < 0.15)

    def f1(flagged, rows):
        return 2 * (flagged & labels)[rows].sum() / (flagged[rows].sum() + labels[rows].sum())

    naive = [f1(better, rows) - f1(worse, rows) for rows in random.integers(0, 400, (4000, 400))]
    difference = f1_difference(labels, better, worse, np.arange(400))
    assert difference.value == pytest.approx(f1_score(labels, better) - f1_score(labels, worse))
    assert difference.interval == pytest.approx(np.percentile(naive, [2.5, 97.5]), abs=0.008)
    assert difference.is_clear
    assert not f1_difference(labels, better, better, np.arange(400)).is_clear


def test_there_is_no_difference_without_an_f1():
    assert f1_difference([0, 0], [0, 0], [1, 0], [0, 1]) is None


def test_runs_disagree_unless_all_give_one_answer():
    assert disagree([[1, 0, 1, 0], [1, 0, 0, 0], [1, 0, 1, 1]]).tolist() == [False, False, True, True]


def test_each_post_left_out_is_counted_once():
    posts = pd.DataFrame({"text_key": [1, 2, 3, 4, 5], "label": pd.array([1, 1, 0, 0, 1], "Int8")})
    other = pd.DataFrame(
        {
            "text_key": [5, 1, 2, 2, 4],
            "label": pd.array([None, 1, 1, 0, 1], "Int8"),
            "flagged": pd.array([0, 1, 1, 1, 0], "Int8"),
        }
    )
    ours = posts.assign(flagged=1, trained_on=False)
    theirs = match_by_text(posts, other).assign(trained_on=posts["text_key"] == 4)
    (ours, theirs), left_out = share([ours, theirs])
    assert ours["text_key"].tolist() == theirs["text_key"].tolist() == [1, 5]
    assert theirs["flagged"].tolist() == [1, 0]
    assert left_out == LeftOut(trained_on=1, unshared=1, labels_differ=1)
