from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from ganscope.engines.models.held_back import KINDS, HeldBack
from ganscope.engines.verdict.calibration import log_ratio_of
from ganscope.trainers.calibration.bounds import cllr, supported_bounds
from ganscope.trainers.calibration.measuring import held_back_rates
from ganscope.trainers.calibration.rules import calibrate
from ganscope.trainers.evaluation import metrics

scores = st.lists(st.integers(0, 9), min_size=2, max_size=40).map(np.array)


def gaussians(seed, count=6000, kind="today", engine="backbone"):
    """Classes two deviations apart, whose true log likelihood ratio is twice the logit."""
    random = np.random.default_rng(seed)
    fake, zeros = random.random(count) < 0.25, np.zeros(count, int)
    return HeldBack(
        key=np.arange(count),
        variant=zeros,
        source=np.arange(count) % 20,
        family=zeros.copy(),
        generator=zeros.copy(),
        unseen_source=zeros == 0,
        kind=np.where(fake, KINDS.index(kind), 0),
        regime=zeros,
        heavily_compressed=zeros > 0,
        logits={engine: random.normal(np.where(fake, 1, -1))},
    )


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


def test_a_perfect_auroc_on_few_pictures_has_a_wide_interval():
    area = metrics.auroc(np.arange(10), np.arange(10) + 10)
    assert (area.value, round(area.low, 2)) == (1, 0.72)


@given(st.integers(0, 8))
def test_calibration_recovers_the_true_ratio_and_keeps_its_promises_on_fresh_pictures(seed):
    rule = calibrate(gaussians(seed))[0]
    assert (rule.terms["today"].weights["backbone"], rule.terms["today"].bias) == pytest.approx((2, 0), abs=0.2)
    fresh = gaussians(seed + 100, 40_000)
    ratios = log_ratio_of(rule, fresh.logits)
    assert np.mean(ratios[~fresh.fake] >= rule.accuse_from) <= 0.01
    assert np.mean(ratios[fresh.fake] < rule.clear_below) <= 0.05
    assert metrics.calibration_error(expit(ratios[~fresh.fake]), expit(ratios[fresh.fake])) < 0.03


@pytest.mark.parametrize("parts", [2, 8, 40])
def test_more_parts_bring_no_more_false_alarms_than_one(parts):
    rule, fresh = calibrate(gaussians(0, 20_000))[0], gaussians(1, 2_000_000)
    ratios = log_ratio_of(rule, fresh.logits)[~fresh.fake]
    assert rule.tail < 1
    assert parts * np.mean(ratios >= rule.accuse_from + rule.tail * np.log(parts)) <= np.mean(
        ratios >= rule.accuse_from
    )
    assert calibrate(gaussians(0, 1000))[0].tail == 1


def test_one_awkward_real_source_raises_the_threshold():
    rows = gaussians(0)
    awkward = (rows.source == 0) & ~rows.fake
    rows.logits["backbone"][awkward] += 1.5
    rule = calibrate(rows)[0]
    assert np.mean(log_ratio_of(rule, rows.rows(awkward).logits) >= rule.accuse_from) <= 0.03


def test_an_engine_that_points_the_wrong_way_gets_no_weight():
    rows = gaussians(0)
    rows = replace(rows, logits=rows.logits | {"landmarks": -1.0 * rows.fake})
    assert calibrate(rows)[0].terms["today"].weights["landmarks"] == 0


@pytest.mark.parametrize(
    ("kind", "engine", "may_clear"),
    [
        ("today", "backbone", True),
        ("gan", "backbone", False),
        ("simulated", "backbone", False),
        ("today", "spectrum", False),
    ],
)
def test_quoted_rates_are_those_of_the_verdict_that_can_be_given(kind, engine, may_clear):
    rows = gaussians(0, 1500, kind, engine)
    twice = rows.rows(np.tile(np.arange(1500), 2))
    ((_, regime, rates),) = ((one.engines, one.regime, one.rates) for one in held_back_rates(twice))
    assert (regime, rates.real + rates.generated, list(rates.by_kind)) == ("intact", 1500, [kind])
    assert (calibrate(rows)[0].may_clear, rates.cleared > 0) == (may_clear, may_clear)


@given(st.integers(5, 2000), st.integers(5, 2000))
def test_a_ratio_is_never_stronger_than_the_pictures_behind_it(reals, fakes):
    low, high = np.exp(supported_bounds(np.full(reals, -20.0), np.full(fakes, 20.0)))
    assert 0.8 * reals <= high <= reals + 1
    assert 0.8 * fakes <= 1 / low <= fakes + 1


def test_saying_nothing_costs_one_bit_and_misleading_costs_more():
    assert cllr(np.zeros(5), np.zeros(9)) == pytest.approx(1)
    assert cllr(np.full(5, -9.0), np.full(9, 9.0)) < 0.001 < 10 < cllr(np.full(5, 9.0), np.full(9, -9.0))


@given(st.lists(st.integers(0, 19), unique=True))
def test_an_engine_abstains_on_the_rows_that_it_lacks_whatever_their_order(kept):
    ours, every = gaussians(0, 20), gaussians(1, 20, engine="faces")
    theirs = every.rows(np.array(kept, int))
    wanted = np.where(np.isin(np.arange(20), kept), every.logits["faces"], np.nan)
    assert ours.with_logits_of(theirs).logits["faces"] == pytest.approx(wanted, nan_ok=True)
    assert ours.joined(theirs).key.tolist() == sorted(kept)
