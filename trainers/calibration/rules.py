"""From logits on held-back images to likelihood ratios and thresholds."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ganscope.engines.models.file import Rule
from ganscope.engines.record import REGIMES, EngineName, ErrorRates, Regime
from ganscope.trainers.calibration.held_back import HeldBack


class _Caution(NamedTuple):
    false_alarms: float
    least_odds: float


# Far under the promised 1%, which leaves room for sources unlike any that was held back.
_USUAL = _Caution(false_alarms=0.003, least_odds=9)
# One folder is too small for a finer share, and odds against simulated fakes, many of them too faint to find,
# understate the odds against real ones.
_SIMULATED = _Caution(false_alarms=0.005, least_odds=1)
_FALSE_ALARMS_IN_A_GROUP = 0.025
_CLEARED_FAKES, _MOST_ODDS_TO_CLEAR = 0.025, 1 / 4
_LEAST_ROWS = 40
_RIDGE = 1e-3


def calibrate(logits: dict[EngineName, np.ndarray], rows: HeldBack, simulated: bool = False) -> list[Rule]:
    """One rule a regime. Both classes weigh the same in each, so the regime itself is never evidence."""
    caution = _SIMULATED if simulated else _USUAL
    rules = []
    for number, regime in enumerate(REGIMES):
        chosen = _if_enough(rows.regime == number, rows.fake)
        rules.append(
            _fit_rule(regime, {name: values[chosen] for name, values in logits.items()}, rows.rows(chosen), caution)
        )
    return rules


def _fit_rule(regime: Regime, logits: dict[EngineName, np.ndarray], rows: HeldBack, caution: _Caution) -> Rule:
    evidence = np.column_stack(list(logits.values())).astype(float)
    unseen = _if_enough(rows.unseen_source, rows.fake)
    weights, bias = _logistic(evidence[unseen], rows.fake[unseen])
    ratios = evidence @ weights + bias
    real, fake = ratios[~rows.fake], ratios[rows.fake]
    accuse_from = _accusing_threshold(real, rows.rows(~rows.fake), caution)
    clear_below = min(math.log(_MOST_ODDS_TO_CLEAR), float(np.quantile(fake, _CLEARED_FAKES, method="lower")))
    rates = count_errors(
        real, fake, accuse_from, clear_below, "held-back training images, on which the threshold was also set"
    )
    return Rule(regime, dict(zip(logits, weights.tolist(), strict=True)), bias, accuse_from, clear_below, rates)


def count_errors(
    real: np.ndarray, fake: np.ndarray, accuse_from: float, clear_below: float, measured_on: str
) -> ErrorRates:
    return ErrorRates(
        measured_on,
        real=len(real),
        false_alarms=int((real >= accuse_from).sum()),
        generated=len(fake),
        detected=int((fake >= accuse_from).sum()),
        cleared=int((fake < clear_below).sum()),
    )


def _accusing_threshold(ratios: np.ndarray, real: HeldBack, caution: _Caution) -> float:
    """High enough for all real images together, and for each source and each edit on its own."""
    groups = [ratios[column == value] for column in (real.source, real.variant) for value in np.unique(column)]
    bounds = [np.quantile(group, 1 - _FALSE_ALARMS_IN_A_GROUP) for group in groups if len(group) >= 2 * _LEAST_ROWS]
    overall = np.quantile(ratios, 1 - caution.false_alarms, method="higher")
    return float(max(math.log(caution.least_odds), overall, *bounds)) + 1e-3


def _logistic(evidence: np.ndarray, fake: np.ndarray) -> tuple[np.ndarray, float]:
    """Logistic regression at even prior odds. No weight may be negative: an engine's alarm never clears a picture."""
    scale = evidence.std(axis=0) + 1e-6
    columns = np.column_stack([evidence / scale, np.ones(len(fake))])
    sign = np.where(fake, 1.0, -1.0)
    share = np.where(fake, 0.5 / fake.sum(), 0.5 / (~fake).sum())
    penalty = np.append(np.full(len(scale), _RIDGE), 0)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        margin = sign * (columns @ parameters)
        gradient = -columns.T @ (share * sign * expit(-margin)) + penalty * parameters
        return -share @ log_expit(margin) + penalty @ parameters**2 / 2, gradient

    fitted = minimize(loss, np.zeros(columns.shape[1]), jac=True, bounds=[(0, None)] * len(scale) + [(None, None)]).x
    return fitted[:-1] / scale, float(fitted[-1])


def _if_enough(chosen: np.ndarray, fake: np.ndarray) -> np.ndarray:
    """`chosen` where it holds enough of both classes to fit to, and otherwise every row."""
    return chosen if min((chosen & fake).sum(), (chosen & ~fake).sum()) >= _LEAST_ROWS else np.ones_like(chosen)
