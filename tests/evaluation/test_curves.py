import numpy as np
import pytest
from sklearn.metrics import f1_score

from msd_core.evaluation.curves import f1_against_lambda


def test_f1_against_lambda_is_scikit_learns():
    random = np.random.default_rng(0)
    labels, p_text, p_graph = random.integers(0, 2, 200), random.random(200), random.random(200)
    curve = f1_against_lambda(labels, p_text, p_graph, 0.4)
    for lambda_ in (0, 0.2, 0.37, 1):
        flagged = np.average([p_text, p_graph], axis=0, weights=[1 - lambda_, lambda_]) >= 0.4
        assert curve[lambda_] == pytest.approx(f1_score(labels, flagged))


def test_f1_is_undefined_with_no_stress_and_no_flag():
    assert f1_against_lambda([0, 0], np.zeros(2), np.zeros(2), 0.5).isna().all()
