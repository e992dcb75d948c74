import numpy as np
import pytest
from sklearn.metrics import f1_score

from msd_core.evaluation.curves import MOST_POINTS, f1_against_lambda, threshold_curves


def test_f1_against_lambda_is_scikit_learns():
    random = np.random.default_rng(0)
    labels, p_text, p_graph = random.integers(0, 2, 200), random.random(200), random.random(200)
    curve = f1_against_lambda(labels, p_text, p_graph, 0.4)
    for lambda_ in (0, 0.2, 0.37, 1):
        flagged = np.average([p_text, p_graph], axis=0, weights=[1 - lambda_, lambda_]) >= 0.4
        assert curve[lambda_] == pytest.approx(f1_score(labels, flagged))


def test_f1_is_undefined_with_no_stress_and_no_flag():
    assert f1_against_lambda([0, 0], np.zeros(2), np.zeros(2), 0.5).isna().all()


def test_the_curves_of_four_posts():
    curves = threshold_curves([1, 0, 1, 0], [0.9, 0.8, 0.3, 0.1])
    assert curves.roc.tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]
    assert curves.precision_recall.tolist() == [[0.5, 1], [0.5, 0.5], [1, 2 / 3], [1, 0.5]]
    assert curves.average_precision == pytest.approx((1 + 2 / 3) / 2)


def test_a_long_curve_is_thinned_and_keeps_its_area():
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 4000)
    scores = labels + random.normal(size=4000)
    roc = threshold_curves(labels, scores).roc
    assert len(roc) == MOST_POINTS
    outscored = (scores[labels == 1, None] > scores[labels == 0]).mean()
    assert np.trapezoid(roc[:, 1], roc[:, 0]) == pytest.approx(outscored, abs=0.001)


def test_one_label_gives_no_curves():
    assert threshold_curves([1, 1], [0.2, 0.9]) is None
