"""The words that the window, the command line and the reports share."""

from typing import Any

from ganscope.engines.intervals import wilson_interval
from ganscope.engines.models.card import GAN, GENERATED, SIMULATED, TODAY, Card, Measured
from ganscope.engines.models.file import Model
from ganscope.engines.record import Direction, ErrorRates, ModelUsed, Outcomes, Record

# A header and its rows.
TextTable = tuple[tuple[str, ...], list[tuple[str, ...]]]
OUTCOMES = {
    "likely_generated": ("▲", "Likely generated"),
    "inconclusive": ("?", "Inconclusive"),
    "no_artifacts_found": ("–", "No artifacts found"),
    "error": ("✕", "Failed"),
    "skipped": ("○", "Skipped"),
    "waiting": ("…", "Not analysed yet"),
}
MEANINGS = {
    "likely_generated": "The picture shows signs of having been made by an image generator. Confirm this by other means.",
    "inconclusive": "The picture gives too little evidence either way.",
    "no_artifacts_found": "No sign of a generator was found. This is no proof that a camera took the picture.",
}
FOREIGN_AREA = (
    "It differs from the rest, as a pasted or redrawn area does, and some untouched ones. Drag over it to judge it."
)
REGIMES = {
    "intact": "pictures with their finest detail",
    "smoothed": "pictures that have lost their finest colour detail",
    "face": "faces cut from a picture",
    "compressed": "JPEG-compressed pictures",
    "small": "small JPEG-compressed pictures",
}
KINDS = {TODAY: "Today's generators", GAN: "GANs", GENERATED: "Generated", SIMULATED: "Simulated fakes"}
DIRECTIONS: dict[Direction, str] = {
    "for": "Evidence for",
    "against": "Evidence against",
    "weakens": "What weakens it",
    "not_examined": "Not examined",
}
MAP_CAUTION = (
    "The colours guide the eye and are no verdict: some real areas light up too. Dashes outline an area that differs from "
    "the rest, as an edited one does. Drag over an area to have it judged."
)
SIMULATED_CAUTION = (
    "Every fake that this model saw was simulated. Its detections of real generators have not been measured."
)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def outcome_label(outcome: str) -> str:
    return " ".join(OUTCOMES[outcome])


def model_names(models: list[ModelUsed]) -> str:
    return ", ".join(model.name[:24] for model in models if model.kind != "fusion")


def score_text(score: float | None) -> str:
    """Never 0.00 or 1.00, which would claim certainty."""
    return "" if score is None else ">0.99" if score > 0.995 else "<0.01" if score < 0.005 else f"{score:.2f}"


def duration_text(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86_400:.0f} days"


def likelihood_text(ratio: float, bounded: bool = False, simulated: bool = False) -> str:
    if 1 / 1.5 < ratio < 1.5:
        return "This evidence is about as likely from a generated picture as from a real one."
    # A generator that was never measured may leave nothing to find.
    maker = "simulated fake" if simulated else "generator like those measured"
    likelier, other = (maker, "real picture") if ratio > 1 else ("real picture", maker)
    times = float(f"{max(ratio, 1 / ratio):.2g}")
    degree = "at least" if bounded else "about"
    claim = f"This evidence is {degree} {times:,g} times as likely from a {likelier} as from a {other}."
    return f"{claim} The calibration data can support no stronger claim." if bounded else claim


def odds_text(record: Record) -> str:
    """What the pixels weigh. A declared file is not given odds that it is real."""
    if record.score is None:
        return ""
    if record.provenance.declares_ai and record.score < (record.threshold or 1):
        return "The verdict rests on the declaration. The pixels neither confirm it nor refute it."
    if record.likelihood_ratio is None:
        return "The score joins several pictures or separately calibrated models, so it is no likelihood ratio."
    simulated = bool(record.error_rates and SIMULATED in record.error_rates.by_kind)
    return likelihood_text(record.likelihood_ratio, record.likelihood_bounded, simulated)


def percent_text(count: int, total: int) -> str:
    """With its 95% interval, so that none of a few never reads as a rate of nothing."""
    if not total:
        return "not measured"
    low, high = wilson_interval(count, total)
    decimals = 1 if high < 0.1 else 0
    return (
        f"under {high:.{decimals}%}"
        if count == 0
        else f"{count / total:.{decimals}%} ({100 * low:.{decimals}f}–{high:.{decimals}%})"
    )


def share_text(count: int, total: int) -> str:
    return f"{count:,} of {total:,}: {percent_text(count, total)}" if total else "none measured"


def rates_table(rates: ErrorRates) -> TextTable:
    rows: list[tuple[str, ...]] = [("Real", f"{rates.real:,}", percent_text(rates.false_alarms, rates.real), "")]
    rows += [(KINDS.get(kind, kind), *_outcome_cells(outcomes)) for kind, outcomes in _by_kind(rates).items()]
    return ("Pictures", "Measured", "Accused", "Wrongly cleared"), rows


def rates_caption(rates: ErrorRates, regime: str) -> str:
    return f"Among {REGIMES[regime]}. Measured on {rates.measured_on}. Brackets give 95% intervals."


def rates_text(rates: ErrorRates, regime: str) -> str:
    kinds = (
        f"{KINDS.get(kind, kind)}: accused {share_text(some.detected, some.generated)}; "
        f"cleared {share_text(some.cleared, some.generated)}."
        for kind, some in _by_kind(rates).items()
    )
    cost = f"Cllr {rates.cllr:.2f}." if rates.cllr is not None else ""
    real = f"Real: accused {share_text(rates.false_alarms, rates.real)}."
    return " ".join(filter(None, (rates_caption(rates, regime), real, *kinds, cost)))


def error_rate_text(record: Record) -> str:
    if record.error_rates and record.quality:
        return rates_text(record.error_rates, record.quality.regime)
    return (
        "Error rates have not been measured for this kind of file with these models."
        if record.score is not None
        else ""
    )


def card_rates_table(card: Card) -> TextTable:
    """Of a scan with all of the model's engines, by regime."""
    rows = [
        (_as_heading(REGIMES[one.regime]) if number == 0 else "", *row)
        for one in _widest(card)
        for number, row in enumerate(rates_table(one.rates)[1])
    ]
    return ("Among", "Pictures", "Measured", "Accused", "Wrongly cleared"), rows


def generators_table(card: Card, condition: str = "original") -> TextTable:
    """Each generator that a fusion was measured on, and how often it was missed. Empty for other models."""
    rows: list[tuple[str, ...]] = [
        (
            one.generator,
            KINDS.get(one.kind, one.kind),
            f"{some.generated:,}",
            percent_text(some.generated - some.detected, some.generated),
            percent_text(some.cleared, some.generated),
        )
        for one in card.generators
        if (some := one.by_condition.get(condition))
    ]
    return ("Generator", "Kind", "Pictures", "Not accused", "Wrongly cleared"), rows


def card_facts(model: Model, rates: bool = True) -> list[tuple[str, str]]:
    card = model.card
    facts = {
        "Name": card.name,
        "Kind": card.kind,
        "SHA-256": model.sha256,
        "Preprocessing": ", ".join(f"{name}: {value}" for name, value in card.preprocessing.items()),
        "Locator": card.locator,
        "Simulators": ", ".join(map(simulator_name, card.simulators)),
        "Caution": SIMULATED_CAUTION if card.simulated_fakes_only else None,
        **{f"Errors, {one.regime}": rates_text(one.rates, one.regime) for one in _widest(card) if rates},
        "Data": card.data,
        "Terms": card.terms,
        "Command": card.command,
        "Seed": str(card.seed),
    }
    return [(name, value) for name, value in facts.items() if value]


def simulator_name(design: dict[str, Any]) -> str:
    return f"{design['upsampler']} (depth {design['depth']})"


def _as_heading(text: str) -> str:
    return text[0].upper() + text[1:]


def _widest(card: Card) -> list[Measured]:
    most = max((len(one.engines) for one in card.measured), default=0)
    return [one for one in card.measured if len(one.engines) == most]


def _by_kind(rates: ErrorRates) -> dict[str, Outcomes]:
    return rates.by_kind or {GENERATED: Outcomes(rates.generated, rates.detected, rates.cleared)}


def _outcome_cells(some: Outcomes) -> tuple[str, str, str]:
    return (
        f"{some.generated:,}",
        percent_text(some.detected, some.generated),
        percent_text(some.cleared, some.generated),
    )
