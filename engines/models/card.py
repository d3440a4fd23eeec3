"""A model's card: how it was made, all of its preprocessing, its calibration and how often it erred."""

import math
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ganscope.engines.record import EngineName, ErrorRates, Outcomes, Regime

FORMAT_VERSION = 2
ModelKind = str
FUSION = "fusion"
# The kinds of maker that evidence is weighed for. A model trained on folders without labels knows the third alone.
GAN, TODAY, GENERATED, SIMULATED, TAUGHT = "gan", "today", "generated", "simulated", "taught"


class Term(Struct, frozen=True):
    """The log likelihood ratio of one kind of generator against real pictures, and the one from which it accuses."""

    weights: dict[str, float]
    bias: float
    accuse_from: float | None = None

    def log_ratio(self, logits: dict[str, Any]) -> Any:
        return self.bias + sum(weight * logits[signal] for signal, weight in self.weights.items())


class Rule(Struct, frozen=True, kw_only=True):
    """How one set of signals is weighed on one regime of pictures. All of its numbers are log likelihood ratios."""

    regime: Regime
    terms: dict[str, Term]
    # Of the terms' mean. It decides only where no term has a threshold of its own.
    accuse_from: float
    clear_below: float
    # False where the calibration cannot show that a generator's traces would have been found.
    may_clear: bool
    # The weakest and strongest evidence that the calibration's pictures can vouch for.
    bounds: tuple[float, float]
    # True for a taught head's, whose threshold is strict enough to accuse without raising the others'.
    beside: bool = False
    # The rise in log ratio, near the threshold, that makes it e times rarer in real pictures. True ratios need at most 1.
    tail: float = 1.0

    @property
    def signals(self) -> frozenset[str]:
        return frozenset(signal for term in self.terms.values() for signal in term.weights)


class Measured(Struct, frozen=True):
    """The rates that a scan with exactly these engines quotes for a regime."""

    engines: list[EngineName]
    regime: Regime
    rates: ErrorRates


class GeneratorOutcomes(Struct, frozen=True):
    generator: str
    kind: str
    by_condition: dict[str, Outcomes]


class Card(Struct, kw_only=True, frozen=True):
    format_version: int = FORMAT_VERSION
    kind: ModelKind
    name: str
    orientation: Literal["upright", "standard"] = "standard"
    preprocessing: dict[str, Any] = {}
    locator: str | None = None
    calibration: list[Rule] = []
    measured: list[Measured] = []
    generators: list[GeneratorOutcomes] = []
    members: dict[EngineName, str] = {}
    # The hash of the model whose heads this one holds unchanged, beside a taught one.
    extends: str | None = None
    simulators: list[dict[str, Any]] = []
    simulated_fakes_only: bool = False
    command: str
    seed: int
    data: str
    terms: str


def decode_card(text: str) -> Card:
    """Of any released format."""
    stored = msgspec.json.decode(text, type=dict[str, Any])
    return msgspec.convert(_from_format_1(stored) if stored["format_version"] == 1 else stored, Card)


class _Rule1(Struct):
    regime: Regime
    weights: dict[str, float]
    bias: float
    accuse_from: float
    clear_below: float
    rates: ErrorRates


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It scores as it did. It never clears, since it was calibrated on neither today's generators nor handled fakes."""
    kind = SIMULATED if stored.get("simulated_fakes_only") else GENERATED
    rules, measured = [], []
    for old in msgspec.convert(stored.get("calibration", []), list[_Rule1]):
        by_kind = {kind: Outcomes(old.rates.generated, old.rates.detected, 0)}
        rates = msgspec.structs.replace(old.rates, cleared=0, by_kind=by_kind)
        # Format 1 took every picture without a JPEG grid for intact.
        regimes: tuple[Regime, ...] = ("intact", "smoothed") if old.regime == "intact" else (old.regime,)
        for regime in regimes:
            rules.append(
                Rule(
                    regime=regime,
                    terms={kind: Term(old.weights, old.bias)},
                    accuse_from=old.accuse_from,
                    clear_below=old.clear_below,
                    may_clear=False,
                    bounds=(-math.log1p(rates.generated), math.log1p(rates.real)),
                )
            )
            measured.append(Measured(list(old.weights), regime, rates))
    # Its spectrum cards do not say how many tiles they were calibrated on.
    tiles = {"tiles": 24} if stored.get("kind") == "spectrum" else {}
    return stored | {
        "orientation": "upright",
        "preprocessing": stored.get("preprocessing", {}) | tiles,
        "calibration": msgspec.to_builtins(rules),
        "measured": msgspec.to_builtins(measured),
    }
