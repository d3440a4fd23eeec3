import math

import numpy as np
import pytest
from scipy.stats import norm

from ganscope.engines.verdict.decide import tries_among


@pytest.mark.parametrize(("passing", "tries"), [(0, 40), (1, 40), (10, 4), (40, 1)])
def test_parts_that_pass_together_need_less(passing, tries):
    assert tries_among([2.0] * passing + [-3.0] * (40 - passing), [1 / 40] * 40) == pytest.approx(tries)


@pytest.mark.parametrize("likeness", [0, 0.5, 0.95])
def test_many_parts_bring_no_more_false_alarms_however_alike_they_are(likeness):
    random, rate = np.random.default_rng(0), 0.1
    noise = math.sqrt(likeness) * random.normal(size=(4000, 1)) + math.sqrt(1 - likeness) * random.normal(
        size=(4000, 20)
    )
    files = np.log(rate / norm.cdf(noise)).tolist()
    accused = [max(excesses) >= math.log(tries_among(excesses, [1 / 20] * 20)) for excesses in files]
    assert rate / 2 < np.mean(accused) < rate + 3 * math.sqrt(rate / 4000)
