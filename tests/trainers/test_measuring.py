import numpy as np
import pytest
from ganscope.trainers.calibration.held_back import HeldBack
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from ganscope.trainers.calibration.rules import calibrate
from ganscope.trainers.evaluation import metrics

scores = st.lists(st.integers(0, 9), min_size=2, max_size=40).map(np.array)


def gaussians(seed, count=6000):
    """Classes two deviations apart, whose true log likelihood ratio is twice the logit."""
    random = np.random.default_rng(seed)
    fake, zeros = random.random(count) < 0.25, np.zeros(count, int)
    logits = random.normal(np.where(fake, 1, -1))
    return HeldBack(np.arange(count), zeros, np.arange(count) % 20, zeros == 0, fake, zeros, logits)


@given(scores, scores)
def test_auroc_equals_scikit_learns_even_with_ties(real, fake):
    area = metrics.auroc(real, fake)
    assert area.value == pytest.approx(roc_auc_score([0] * len(real) + [1] * len(fake), [*real, *fake]))
    assert area.low <= area.value <= area.high


def test_auroc_interval_covers_the_truth_nineteen_times_in_twenty():
    random = np.random.default_rng(0)
    areas = [metrics.auroc(random.normal(0, 1, 150), random.normal(1, 1, 80)) for _ in range(400)]
    assert np.mean([area.low <= 0.7602 <= area.high for area in areas]) == pytest.approx(0.95, abs=0.03)


def test_detections_at_one_percent_allow_no_more_false_alarms():
    assert metrics.detections_at(np.arange(200), np.array([196.5, 197, 197.5, 300])).value == 0.5


@given(st.integers(0, 20))
def test_calibration_recovers_the_true_ratio_whatever_the_class_sizes(seed):
    rows = gaussians(seed)
    rule = calibrate({"spectrum": rows.logit}, rows)[0]
    assert (rule.weights["spectrum"], rule.bias) == pytest.approx((2, 0), abs=0.2)
    fresh = gaussians(seed + 100, 40_000)
    ratios = rule.log_ratio({"spectrum": fresh.logit})
    assert np.mean(ratios[~fresh.fake] >= rule.accuse_from) <= 0.01
    assert metrics.calibration_error(expit(ratios[~fresh.fake]), expit(ratios[fresh.fake])) < 0.03


def test_one_awkward_real_source_raises_the_threshold():
    rows = gaussians(0)
    awkward = (rows.source == 0) & ~rows.fake
    rows.logit[awkward] += 1.5
    rule = calibrate({"spectrum": rows.logit}, rows)[0]
    assert np.mean(rule.log_ratio({"spectrum": rows.logit[awkward]}) >= rule.accuse_from) <= 0.03


def test_an_engine_that_points_the_wrong_way_gets_no_weight():
    rows = gaussians(0)
    assert calibrate({"spectrum": rows.logit, "landmarks": -1.0 * rows.fake}, rows)[0].weights["landmarks"] == 0
