import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from msd_core.evaluation.thresholds import MOST_POINTS, threshold_curves


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_the_curves_are_scikit_learns_with_ties_or_without(decimals):
    random = np.random.default_rng(decimals)
    labels, scores = random.integers(0, 2, 300), random.random(300).round(decimals)
    curves = threshold_curves(labels, scores)
    precision, recall, _ = precision_recall_curve(labels, scores)
    assert curves.roc == pytest.approx(
        np.column_stack(roc_curve(labels, scores, drop_intermediate=False)[:2])
    )
    assert curves.precision_recall == pytest.approx(np.column_stack([recall, precision])[-2::-1])
    assert curves.average_precision == pytest.approx(average_precision_score(labels, scores))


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
