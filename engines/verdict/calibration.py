"""Weighing the engines' logits into one likelihood ratio."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ganscope.engines.finding import engine_of
from ganscope.engines.models.card import Card, Measured, Rule
from ganscope.engines.models.file import Model
from ganscope.engines.problems import Problem
from ganscope.engines.record import ErrorRates, Regime

# One kind of generator is named where the evidence favours it this much over every other.
_TELLING_ODDS = math.log(20)


@dataclass(frozen=True)
class Weighed:
    """`bounds` is None for a mixture of rules, whose `log_ratio` ranks pictures but is no likelihood ratio."""

    log_ratio: float
    accuse_from: float
    clear_below: float | None
    bounds: tuple[float, float] | None
    likeliest_kind: str | None
    tail: float


def probability(log_ratio: float) -> float:
    return round(0.5 + 0.5 * math.tanh(log_ratio / 2), 6)


def log_odds(score: float) -> float:
    held = min(max(score, 1e-7), 1 - 1e-7)
    return math.log(held / (1 - held))


def log_ratio_of(rule: Rule, logits: dict[str, Any]) -> Any:
    """Of numbers or arrays. Every kind of generator is taken as equally likely beforehand."""
    return _log_mean_exp([term.log_ratio(logits) for term in rule.terms.values()])


class Calibration:
    def __init__(self, joint: Iterable[Rule], own: Iterable[Rule] = (), measured: Iterable[Measured] = ()) -> None:
        """`joint` rules give verdicts. Each engine's `own` give its score, and stand in where no joint rule fits."""
        self._own = _widest_first(own)
        self._all = _widest_first([*joint, *self._own])
        self._rates = {one.regime: one.rates for one in measured}

    @classmethod
    def of(cls, engines: Sequence[Model], fusion: Model) -> "Calibration":
        members = fusion.card.members
        fitted = {
            one.card.kind for one in engines if members.get(one.card.kind) in (one.sha256, one.card.extends or "")
        }
        joint = [rule for rule in fusion.card.calibration if fitted.issuperset(map(engine_of, rule.signals))]
        own = [rule for model in engines for rule in model.card.calibration]
        return cls(joint, own, _measured_for(engines, fusion.card))

    def rates(self, regime: Regime) -> ErrorRates | None:
        return self._rates.get(regime)

    def alone(self, logits: dict[str, float], regimes: Sequence[Regime]) -> tuple[float, set[str]]:
        """One engine's calibrated score, and the kinds of generator that it knows."""
        rules = _covering(self._own or self._all, logits, regimes)
        ratio = _log_mean_exp([log_ratio_of(rule, logits) for rule in rules])
        return probability(ratio), {kind for rule in rules for kind in rule.terms}

    def weigh(self, logits: dict[str, float], regimes: Sequence[Regime]) -> Weighed:
        """By the rule that was fitted to these signals, or by a mixture of the rules that cover them.

        A mixture accuses only where one of its rules would alone, however they depend on each other.
        """
        rules = _covering(self._all, logits, regimes)
        ratios = [float(log_ratio_of(rule, logits)) for rule in rules]
        pairs = list(zip(rules, ratios, strict=True))
        log_ratio = float(_log_mean_exp(ratios))
        excesses = [(rule, _excess(rule, ratio, logits)) for rule, ratio in pairs]
        shared = _log_mean_exp([excess for rule, excess in excesses if not rule.beside] or [-math.inf])
        excess = max([float(shared), *(excess for rule, excess in excesses if rule.beside)])
        # A rule that cannot clear still objects if it leans towards generated.
        doubt = max(ratio - (rule.clear_below if rule.may_clear else min(0, rule.accuse_from)) for rule, ratio in pairs)
        leading = max(excesses, key=lambda pair: pair[1])[0]
        return Weighed(
            log_ratio,
            log_ratio - excess,
            log_ratio - doubt if any(rule.may_clear for rule in rules) else None,
            rules[0].bounds if len(rules) == 1 else None,
            _likeliest_kind(leading, logits),
            rules[0].tail if len(rules) == 1 else 1.0,
        )


def _measured_for(engines: Sequence[Model], fusion: Card) -> list[Measured]:
    """Only rates that were measured with these very models."""
    hashes = {model.card.kind: model.sha256 for model in engines}
    if hashes.items() <= fusion.members.items():
        card = fusion
    elif len(engines) == 1:
        card = engines[0].card
    else:
        return []
    return [one for one in card.measured if set(one.engines) == hashes.keys()]


def _widest_first(rules: Iterable[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: -len(rule.signals))


def _covering(rules: list[Rule], logits: dict[str, float], regimes: Sequence[Regime]) -> list[Rule]:
    left, chosen = set(logits), []
    for regime in regimes:
        for rule in rules:
            if left and rule.regime == regime and rule.signals <= left:
                chosen.append(rule)
                left -= rule.signals
    if left:
        raise Problem(f"The models hold no calibration for {' and '.join(sorted(left))}.")
    return chosen


def _excess(rule: Rule, ratio: float, logits: dict[str, float]) -> float:
    """How far past a threshold the evidence lies."""
    own = (term.log_ratio(logits) - term.accuse_from for term in rule.terms.values() if term.accuse_from is not None)
    return max(own, default=ratio - rule.accuse_from)


def _likeliest_kind(rule: Rule, logits: dict[str, float]) -> str | None:
    ranked = sorted(((term.log_ratio(logits), kind) for kind, term in rule.terms.items()), reverse=True)
    return ranked[0][1] if len(ranked) > 1 and ranked[0][0] - ranked[1][0] >= _TELLING_ODDS else None


def _log_mean_exp(values: list[Any]) -> Any:
    return reduce(np.logaddexp, values) - math.log(len(values))
