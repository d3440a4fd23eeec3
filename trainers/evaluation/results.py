"""What an evaluation found. It imports nothing heavy, so the window can hold it."""

from msgspec import Struct

from ganscope.engines.record import EngineName, ModelUsed, Regime, Verdict


class Estimate(Struct, frozen=True):
    """A figure with its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}}–{self.high:{spec}})"


class Trial(Struct, frozen=True):
    """One image under one condition."""

    name: str
    source: str
    fake: bool
    condition: str
    verdict: Verdict | None
    score: float | None
    scores: dict[EngineName, float]
    logits: dict[EngineName, float]
    regime: Regime | None
    likelihood_ratio: float | None = None
    family: str = ""
    generator: str = ""


class Line(Struct, frozen=True):
    """Some images of one class. `auroc` sets generated ones against all real ones."""

    name: str
    fake: bool
    images: int
    likely_generated: Estimate | None
    no_artifacts_found: Estimate | None
    auroc: Estimate | None


class ConditionResult(Struct, frozen=True):
    condition: str
    auroc: Estimate | None
    average_precision: float
    balanced_accuracy: float
    detections_at_1_percent: Estimate | None
    calibration_error: float
    cllr: float
    engine_auroc: dict[str, Estimate | None]
    groups: list[Line]
    sources: list[Line]
    roc: tuple[list[float], list[float]]


class Evaluation(Struct, frozen=True):
    data: str
    models: list[ModelUsed]
    conditions: list[ConditionResult]
    format_and_size_auroc: Estimate | None
    unreadable: dict[str, str]
    trials: list[Trial]
