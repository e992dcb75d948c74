import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from msd_core.evaluation.bands import at_cutoff, with_bands
from msd_core.evaluation.trust import Outcomes, count_outcomes, cutoff_for_misses, posts_needed
from msd_core.figures.icons import trust_arrays
from msd_core.schema import COMPOSITE

NAN = float("nan")


def test_the_sample_sizes_are_those_of_wilks_tolerance_limits():
    assert [posts_needed(rate) for rate in (0.2, 0.1, 0.05)] == [14, 29, 59]
    assert cutoff_for_misses([], 0.1) is None
    assert cutoff_for_misses(np.arange(28), 0.1) is None
    assert [cutoff_for_misses(np.arange(n), 0.1) for n in (29, 45, 46, 61)] == [0, 0, 1, 2]


@pytest.mark.parametrize("count", [30, 63, 200])
def test_the_cutoff_allows_the_most_misses_that_the_one_sided_bound_does(count):
    misses = int(cutoff_for_misses(np.arange(count)[::-1], 0.1))
    bounds = [binomtest(k, count, alternative="less").proportion_ci().high for k in (misses, misses + 1)]
    assert bounds[0] <= 0.1 < bounds[1]


def test_the_promise_is_kept_in_95_samples_of_100():
    # For uniform scores, a cut-off is its own true miss rate.
    samples = np.random.default_rng(0).random((2000, 100))
    assert 0.95 <= np.mean([cutoff_for_misses(scores, 0.1) <= 0.1 for scores in samples]) < 0.99


def test_flags_are_right_as_bayes_rule_says():
    outcomes = Outcomes(90, 10, 0, 9, 91, 0)
    as_here = outcomes.right_share()
    assert as_here.value == pytest.approx(90 / 99)
    assert (as_here.low, as_here.high) == pytest.approx(binomtest(90, 99).proportion_ci())
    rare = outcomes.right_share(0.01)
    assert rare.value == pytest.approx(9 / (9 + 89.1))
    assert 0.04 < rare.low < rare.value < rare.high < 0.2


def test_the_interval_for_right_flags_covers_the_truth():
    random, truth = np.random.default_rng(0), 0.1 * 0.8 / (0.1 * 0.8 + 0.9 * 0.1)
    drawn = zip(random.binomial(60, 0.8, 300), random.binomial(120, 0.1, 300), strict=True)
    estimates = [Outcomes(tp, 60 - tp, 0, fp, 120 - fp, 0).right_share(0.1) for tp, fp in drawn]
    assert np.mean([estimate.low <= truth <= estimate.high for estimate in estimates]) > 0.91


def test_an_abstention_is_neither_found_nor_missed():
    outcomes = count_outcomes(pd.Series([1, 1, 1, 1, 0, 0, 0]), pd.Series([1, 1, 0, None, 1, 0, None]))
    assert outcomes == Outcomes(2, 1, 1, 1, 1, 1)
    misses = trust_arrays(outcomes, None).split("<figure")[2].split("<figcaption")[0]
    assert [misses.count(shape) for shape in (" dot", " cross", " box")] == [50, 25, 25]


def test_a_run_that_flags_nothing_has_no_share_of_right_flags():
    arrays = trust_arrays(Outcomes(0, 5, 0, 0, 5, 0), 0.3)
    assert "No test post is flagged" in arrays
    assert "about 100 are missed" in arrays


def predictions(chance, flagged, status="ok", **factors):
    columns = {"probability": [chance], "flagged": pd.array([flagged], "Int8"), "status": [status]}
    for factor, factor_chance in factors.items():
        columns |= {f"probability:{factor}": [factor_chance], f"flagged:{factor}": pd.array([1], "Int8")}
    return pd.DataFrame(columns)


NONE = dict.fromkeys(COMPOSITE, 0.1)


@pytest.mark.parametrize(
    ("post", "band"),
    [
        (predictions(0.7, 1), "Likely"),
        (predictions(0.69, 1), "Uncertain"),
        (predictions(0.3, 0), "Unlikely"),
        (predictions(0.8, 0), "Uncertain"),
        (predictions(0.2, 1), "Uncertain"),
        (predictions(NAN, 1), "Likely"),
        (predictions(NAN, 0), "Unlikely"),
        (predictions(NAN, None, "abstained: refused"), "No answer"),
        (predictions(NAN, None, "not scored"), "Not scored"),
        (predictions(NAN, None, "cannot judge: too_short"), "Cannot judge"),
        (predictions(0.9, 1, **NONE | {"concealment": 0.6}), "Likely"),
        (predictions(0.9, 1, **NONE), "Uncertain"),
        (predictions(0.9, 1, **NONE, dysphoria=0.9), "Uncertain"),
        (predictions(0.9, 1, concealment=0.1), "Likely"),
        (predictions(0.1, 0, concealment=0.6), "Uncertain"),
        (predictions(0.1, 0, **NONE, dysphoria=0.9, coping=0.9), "Unlikely"),
    ],
)
def test_bands(post, band):
    assert with_bands(post)["band"].item() == band


def test_a_cutoff_moves_flags_but_answers_for_no_abstention():
    posts = pd.concat([predictions(0.2, 0), predictions(0.1, 0), predictions(NAN, None)], ignore_index=True)
    assert at_cutoff(posts, 0.2)["flagged"].tolist() == [1, 0, pd.NA]
