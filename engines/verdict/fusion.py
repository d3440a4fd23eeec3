"""Weighing the engines' logits into one likelihood ratio."""

import math
from dataclasses import dataclass

from ganscope.engines.models.file import Model, ModelKind, Rule
from ganscope.engines.problems import Problem
from ganscope.engines.record import EngineName, ErrorRates, Regime

# No held-back set is large enough to support odds beyond ten thousand to one.
_MOST_LOG_RATIO = math.log(10_000)


@dataclass
class Weighed:
    log_ratio: float
    accuse_from: float
    clear_below: float
    rates: ErrorRates | None


def probability(log_ratio: float) -> float:
    return round(0.5 + 0.5 * math.tanh(log_ratio / 2), 6)


def likelihood_ratio(log_ratio: float) -> float:
    return float(f"{math.exp(max(-_MOST_LOG_RATIO, min(log_ratio, _MOST_LOG_RATIO))):.3g}")


class Fusion:
    def __init__(self, models: dict[ModelKind, Model]) -> None:
        fusion = models["fusion"].card
        self._known = {engine for engine, sha256 in fusion.members.items() if models[engine].sha256 == sha256}
        own = [rule for kind, model in models.items() if kind != "fusion" for rule in model.card.calibration]
        fitted = [rule for rule in fusion.calibration if self._known.issuperset(rule.weights)]
        self._rules = {(frozenset(rule.weights), rule.regime): rule for rule in (*own, *fitted)}

    def score(self, engine: EngineName, logit: float, regime: Regime) -> float:
        """One engine's calibrated score."""
        return probability(self._rule({engine}, regime).log_ratio({engine: logit}))

    def weigh(self, logits: dict[EngineName, float], regime: Regime) -> Weighed:
        """The fitted rule for these engines, or, beside a model that it was not fitted to, a mean of ratios.

        A mean of likelihood ratios stays valid however the engines depend on each other, and it accuses only where
        one of its parts would alone.
        """
        groups = [self._known & logits.keys(), *({engine} for engine in logits if engine not in self._known)]
        rules = [self._rule(group, regime) for group in groups if group]
        ratios = [rule.log_ratio(logits) for rule in rules]
        if len(rules) == 1:
            return Weighed(ratios[0], rules[0].accuse_from, rules[0].clear_below, rules[0].rates)
        log_ratio = _log_mean_exp(ratios)
        excess = _log_mean_exp([ratio - rule.accuse_from for ratio, rule in zip(ratios, rules, strict=True)])
        doubt = _log_mean_exp([ratio - rule.clear_below for ratio, rule in zip(ratios, rules, strict=True)])
        return Weighed(log_ratio, log_ratio - excess, log_ratio - doubt, None)

    def _rule(self, engines: set[EngineName], regime: Regime) -> Rule:
        try:
            return self._rules[frozenset(engines), regime]
        except KeyError:
            raise Problem(f"The models hold no calibration for {' and '.join(sorted(engines))}.") from None


def _log_mean_exp(values: list[float]) -> float:
    top = max(values)
    return top + math.log(sum(math.exp(value - top) for value in values) / len(values))
