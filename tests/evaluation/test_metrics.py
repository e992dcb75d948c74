import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from msd_core.evaluation.bootstrap import intervals
from msd_core.evaluation.calibration import fit_calibration
from msd_core.evaluation.decision import choose_lambda, choose_threshold, mix
from msd_core.evaluation.metrics import always_majority, measure


def from_counts(tn, fp, fn, tp):
    return np.repeat([0, 0, 1, 1], [tn, fp, fn, tp]), np.repeat([0, 1, 0, 1], [tn, fp, fn, tp])


def test_the_papers_ten_shot_row():
    row = measure(*from_counts(665, 18, 159, 27))
    weighted = (row.weighted_precision, row.weighted_recall, row.weighted_f1, row.accuracy)
    assert weighted == pytest.approx((0.7627, 0.7963, 0.7437, 0.7963), abs=5e-5)
    assert (row.n, row.f1, row.recall) == pytest.approx((869, 0.234, 0.145), abs=5e-4)


def test_the_papers_gpt2_row_is_the_majority_class():
    row = always_majority(from_counts(683, 0, 186, 0)[0])
    assert (row.weighted_precision, row.weighted_recall, row.weighted_f1) == pytest.approx(
        (0.6177, 0.7860, 0.6918), abs=5e-5
    )
    assert (row.precision, row.recall, row.f1, row.roc_auc) == (None, 0, 0, None)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 10)), max_size=40))
def test_metrics_equal_scikit_learns(pairs):
    labels, scores = np.array([(0, 3), (1, 7), *pairs]).T
    flagged = scores >= 5
    row = measure(labels, flagged, scores / 10)
    assert (row.precision, row.recall, row.f1) == pytest.approx(
        reference.precision_recall_fscore_support(labels, flagged, average="binary")[:3]
    )
    assert row.weighted_f1 == pytest.approx(reference.f1_score(labels, flagged, average="weighted"))
    assert row.macro_f1 == pytest.approx(reference.f1_score(labels, flagged, average="macro"))
    assert row.roc_auc == pytest.approx(reference.roc_auc_score(labels, scores))


def test_no_posts_give_null_and_only_graph_runs_have_lambda():
    empty = measure([], [], [], 0.5).model_dump()
    assert {empty[name] for name in ("precision", "recall", "f1", "weighted_f1", "accuracy", "roc_auc")} == {
        None
    }
    assert "lambda" not in empty
    assert measure([1], [1], [0.9], 0.5, 0.0).model_dump()["lambda"] == 0


def test_intervals_match_a_naive_bootstrap_over_groups():
    random = np.random.default_rng(0)
    labels, flagged = from_counts(150, 30, 40, 80)
    groups = np.sort(random.integers(0, 60, len(labels)))
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    f1 = []
    for _ in range(2000):
        rows = np.concatenate([members[i] for i in random.integers(0, len(members), len(members))])
        f1.append(2 * (labels[rows] & flagged[rows]).sum() / (labels[rows].sum() + flagged[rows].sum()))
    grouped, ungrouped = (intervals(labels, flagged, by)["f1"] for by in (groups, np.arange(len(labels))))
    assert grouped == pytest.approx(np.percentile(f1, [2.5, 97.5]), abs=0.02)
    assert np.ptp(grouped) > 1.5 * np.ptp(ungrouped)


def test_lambda_zero_and_one_give_each_branch_exactly():
    p_text, p_graph = np.random.default_rng(0).random((2, 1000))
    assert (mix(p_text, p_graph, 0.0) == p_text).all()
    assert (mix(p_text, p_graph, 1.0) == p_graph).all()


def scored(random, count, strength=1.5, shift=0.0):
    labels = np.arange(count) % 2
    return labels, expit(random.normal(strength * (2 * labels - 1), 1.7) + shift)


def test_the_defaults_stay_where_validation_cannot_tell():
    kept = 0
    for seed in range(40):
        labels, probabilities = scored(np.random.default_rng(seed), 200)
        kept += choose_threshold(labels, probabilities, np.arange(200), 0.5) == 0.5
    assert kept >= 34


def test_validation_moves_a_default_that_is_clearly_worse():
    random, groups = np.random.default_rng(0), np.arange(600)
    labels, too_low = scored(random, 600, shift=-2.5)
    assert choose_threshold(labels, too_low, groups, 0.5) == pytest.approx(expit(-2.5), abs=0.07)
    noise, good = scored(random, 600, strength=0)[1], scored(random, 600, strength=3)[1]
    assert choose_lambda(labels, noise, good, groups, 0.5, 0.2) > 0.5


def test_calibration_recovers_the_true_probabilities():
    random = np.random.default_rng(0)
    truth = random.uniform(0.02, 0.98, 20_000)
    overconfident = expit(3 * logit(truth) + 1)
    calibrate = fit_calibration(random.random(len(truth)) < truth, overconfident)
    np.testing.assert_allclose(calibrate(overconfident), truth, atol=0.02)


@pytest.mark.parametrize("seed", range(20))
def test_calibration_is_the_regression_on_platts_softened_labels(seed):
    random = np.random.default_rng(seed)
    labels = np.arange(random.integers(4, 200)) % random.integers(2, 5) == 0
    odds = np.clip(random.uniform(0.1, 6) * random.normal(3 * labels - 2, random.uniform(0.1, 2)), -15, 15)
    soft = np.where(labels, (labels.sum() + 1) / (labels.sum() + 2), 1 / ((~labels).sum() + 2))
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(
        np.tile(odds, 2)[:, None], np.repeat([1, 0], len(odds)), np.concatenate([soft, 1 - soft])
    )
    fitted = fit_calibration(labels, expit(odds))
    assert (fitted.slope, fitted.intercept) == pytest.approx((peer.coef_[0, 0], peer.intercept_[0]), abs=1e-4)


@pytest.mark.parametrize("raw", [[0.9, 0.8, 0.7, 0.1], [0.3] * 4, [0.5] * 4, [0.4, 0.4, 0.4, 0.4001]])
def test_scores_that_tell_nothing_or_mislead_are_calibrated_to_the_rate(raw):
    calibrate = fit_calibration([0, 0, 0, 1], raw)
    assert calibrate.slope > 0 and calibrate(raw) == pytest.approx([(3 / 5 + 2 / 3) / 4] * 4, abs=0.001)


def test_a_small_separable_sample_gives_no_certainty():
    low, high = fit_calibration([0, 0, 1, 1], [0.0, 0.0, 1.0, 1.0])([0.0, 1.0])
    assert (low, high) == pytest.approx((0.25, 0.75), abs=0.01)
