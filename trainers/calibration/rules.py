"""From logits on held-back images to likelihood ratios and thresholds."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ganscope.engines.finding import engine_of
from ganscope.engines.models.card import GENERATED, SIMULATED, TODAY, Rule, Term
from ganscope.engines.models.held_back import KINDS, HeldBack
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES, Regime
from ganscope.engines.registry import ENGINES
from ganscope.engines.verdict.calibration import log_ratio_of
from ganscope.trainers.calibration.bounds import supported_bounds
from ganscope.trainers.data.weights import source_weights


class Caution(NamedTuple):
    """The largest share of real rows that may be accused, and the least odds that accuse."""

    false_alarms: float
    least_odds: float


# Shared among the kinds of generator. The rest of the promised 1% is room for sources unlike any that was held back.
_USUAL = Caution(false_alarms=0.006, least_odds=9)
# Odds against simulated fakes, many of them too faint to find, understate the odds against real ones.
_SIMULATED = Caution(false_alarms=0.005, least_odds=1)
_FALSE_ALARMS_IN_A_FAMILY, _FALSE_ALARMS_IN_A_SOURCE = 0.012, 0.025
# Among this many, one source is often the only real one with some subject, and errs just because it was left out.
_SOURCES_WITH_AN_OUTLIER = 30
_CLEARED_OF_A_KIND, _CLEARED_OF_A_GENERATOR, _MOST_ODDS_TO_CLEAR = 0.03, 0.1, 1 / 4
_LEAST_ROWS = 80
# A regime's rule leans on the other regimes' rows this much, so one with few rows of its own is still sound.
_OTHER_REGIMES = 0.03
_RIDGE = 1e-3
_TAIL_SHARE, _LEAST_PICTURES_IN_A_TAIL, _LEAST_TAIL = 0.03, 40, 0.5
_FACE = REGIMES.index("face")


def calibrate(rows: HeldBack, signals: Collection[str] = ()) -> list[Rule]:
    """One rule a regime for these signals, or for all. Both classes weigh the same in each, so a regime is no evidence."""
    signals = sorted(signals or rows.logits)
    rows = rows.rows(rows.judged_by(signals))
    if not signals or rows.fake.all() or not rows.fake.any():
        raise Problem("Too few images are usable: some real and some generated ones must be left to hold back.")
    kinds = [KINDS[number] for number in np.unique(rows.kind[rows.fake])]
    has_faces = min(np.count_nonzero(rows.fake[rows.regime == _FACE] == label) for label in (0, 1)) >= _LEAST_ROWS
    rules = {
        regime: _uncalibrated(regime, {kind: _fit_term(rows, signals, kind, regime) for kind in kinds})
        for regime in REGIMES
        if has_faces or regime != "face"
    }
    ratios, by_kind = np.zeros(len(rows.key)), {kind: np.zeros(len(rows.key)) for kind in kinds}
    for regime, rule in rules.items():
        chosen = rows.regime == REGIMES.index(regime)
        ratios[chosen] = log_ratio_of(rule, logits := rows.rows(chosen).logits)
        for kind, term in rule.terms.items():
            by_kind[kind][chosen] = term.log_ratio(logits)
    caution = _SIMULATED if kinds == [SIMULATED] else _USUAL
    caution = caution._replace(false_alarms=caution.false_alarms / len(kinds))
    # Finding nothing means something only if today's generators, or the user's own, were there to be found.
    knows_enough = bool({TODAY, GENERATED} & set(kinds))
    searches = any(ENGINES[engine_of(signal)].last_look for signal in signals)
    finished = []
    for regime, rule in rules.items():
        own = rows.regime == REGIMES.index(regime)
        alike = own if regime == "face" else rows.regime != _FACE
        once = one_row_a_picture(
            rows, own if min(own[rows.fake].sum(), own[~rows.fake].sum()) >= _LEAST_ROWS else alike
        )
        limits = {kind: _accusing_threshold(by_kind[kind], rows, alike, own, caution) for kind in kinds}
        finished.append(
            replace(
                rule,
                terms={kind: replace(term, accuse_from=limits[kind]) for kind, term in rule.terms.items()},
                accuse_from=max(limits.values()),
                clear_below=_clearing_threshold(ratios, rows, alike, own),
                # A face needs no search of its own: the picture around it had one.
                may_clear=knows_enough and (searches or regime == "face"),
                bounds=supported_bounds(ratios[once & ~rows.fake], ratios[once & rows.fake]),
            )
        )
    tail = _tail(finished, by_kind, rows)
    return [replace(rule, tail=tail) for rule in finished]


def one_row_a_picture(rows: HeldBack, among: np.ndarray) -> np.ndarray:
    """Variants of a picture are not independent, so a count takes one of them, chosen evenly."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(among))
    chosen = np.zeros(len(among), bool)
    chosen[shuffled[np.unique(rows.key[shuffled], return_index=True)[1]]] = True
    return chosen


def _uncalibrated(regime: Regime, terms: dict[str, Term]) -> Rule:
    return Rule(regime=regime, terms=terms, accuse_from=math.inf, clear_below=-math.inf, may_clear=False, bounds=(0, 0))


def _fit_term(rows: HeldBack, signals: list[str], kind: str, regime: Regime) -> Term:
    rows = rows.rows(np.isin(rows.kind, (0, KINDS.index(kind))))
    weights = source_weights(rows.source, rows.fake, rows.key)
    for members in (rows.fake, ~rows.fake):
        # An engine does better on the sources that it knows, so the others get half of the say.
        unseen = members & rows.unseen_source
        if unseen.sum() >= _LEAST_ROWS:
            weights[unseen] *= max(1, weights[members & ~unseen].sum() / weights[unseen].sum())
        weights[members & (rows.regime != REGIMES.index(regime))] *= _OTHER_REGIMES
        weights[members] /= 2 * weights[members].sum()
    slopes, bias = logistic(np.column_stack([rows.logits[signal] for signal in signals]), rows.fake, weights)
    return Term(dict(zip(signals, slopes.tolist(), strict=True)), bias)


def logistic(evidence: np.ndarray, fake: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Weighted logistic regression. No slope may be negative: an engine's alarm never clears a picture."""
    scale = evidence.std(axis=0, dtype=float) + 1e-6
    columns = np.column_stack([evidence / scale, np.ones(len(fake))])
    sign = np.where(fake, 1.0, -1.0)
    penalty = np.append(np.full(len(scale), _RIDGE), 0)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        margin = sign * (columns @ parameters)
        gradient = -columns.T @ (weights * sign * expit(-margin)) + penalty * parameters
        return -weights @ log_expit(margin) + penalty @ parameters**2 / 2, gradient

    fitted = minimize(loss, np.zeros(columns.shape[1]), jac=True, bounds=[(0, None)] * len(scale) + [(None, None)]).x
    return fitted[:-1] / scale, float(fitted[-1])


def _accusing_threshold(
    ratios: np.ndarray, rows: HeldBack, alike: np.ndarray, own: np.ndarray, caution: Caution
) -> float:
    """High enough for the regime's real pictures together, and for each family and source that occurs among them."""
    real = alike & ~rows.fake

    def bounds(column: np.ndarray, share: float) -> list[float]:
        # A share says little of a group too small to hold a few such rows.
        groups = [group for group in _groups(column, real) if group.sum() * share >= 2]
        return sorted(np.quantile(ratios[group], 1 - share) for group in groups if own[group].mean() >= 0.05)

    sources = bounds(rows.source, _FALSE_ALARMS_IN_A_SOURCE)
    if len(np.unique(rows.source[real])) >= _SOURCES_WITH_AN_OUTLIER:
        sources = sources[:-1]
    together = own & real if (own & real).sum() * caution.false_alarms >= 3 else real
    weights = source_weights(rows.source[together], rows.fake[together], rows.key[together])
    overall = np.quantile(ratios[together], 1 - caution.false_alarms, method="inverted_cdf", weights=weights)
    families = bounds(rows.family, _FALSE_ALARMS_IN_A_FAMILY)
    return float(max(math.log(caution.least_odds), overall, *sources, *families)) + 1e-3


def _tail(rules: list[Rule], ratios: dict[str, np.ndarray], rows: HeldBack) -> float:
    """The scale of an exponential tail that is fitted to the highest real rows, raised by two standard errors."""
    excess = np.full(len(rows.key), -np.inf)
    for rule in rules:
        own = ~rows.fake & (rows.regime == REGIMES.index(rule.regime))
        excess[own] = np.max([ratios[kind][own] - term.accuse_from for kind, term in rule.terms.items()], axis=0)
    start = np.quantile(excess[np.isfinite(excess)], 1 - _TAIL_SHARE)
    pictures = len(np.unique(rows.key[excess > start]))
    if pictures < _LEAST_PICTURES_IN_A_TAIL:
        return 1.0
    return float(np.clip((excess[excess > start] - start).mean() * (1 + 2 / math.sqrt(pictures)), _LEAST_TAIL, 1))


def _clearing_threshold(ratios: np.ndarray, rows: HeldBack, alike: np.ndarray, own: np.ndarray) -> float:
    """Low enough for each kind of generator, in all regimes and in this one, and for each generator alone."""
    fake = alike & rows.fake
    bounds = [np.quantile(ratios[kind], _CLEARED_OF_A_KIND, method="lower") for kind in _groups(rows.kind, fake)]
    limits = [(kind, _CLEARED_OF_A_KIND) for kind in _groups(rows.kind, fake & own)]
    limits += [(generator, _CLEARED_OF_A_GENERATOR) for generator in _groups(rows.generator, fake)]
    bounds += [np.quantile(ratios[group], share) for group, share in limits if group.sum() >= 2 * _LEAST_ROWS]
    return float(min(math.log(_MOST_ODDS_TO_CLEAR), *bounds))


def _groups(column: np.ndarray, among: np.ndarray) -> Iterator[np.ndarray]:
    return (among & (column == value) for value in np.unique(column[among]))
