"""The words that the window, the command line and the reports share."""

from ganscope.engines.models.file import Model
from ganscope.engines.record import ErrorRates, ModelUsed, Record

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
REGIMES = {
    "intact": "pictures without strong JPEG traces",
    "compressed": "JPEG-compressed pictures",
    "small": "small JPEG-compressed pictures",
}
SIMULATED_CAUTION = (
    "Every fake that this model saw was simulated. Its detections of real generators have not been measured."
)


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


def likelihood_text(ratio: float) -> str:
    if 1 / 1.5 < ratio < 1.5:
        return "This evidence is about as likely from a generated picture as from a real photo."
    # A generator that was never measured may leave nothing to find.
    likelier, other = (
        ("generated picture", "real photo") if ratio > 1 else ("real photo", "generator like those measured")
    )
    times = float(f"{max(ratio, 1 / ratio):.2g}")
    bound = "at least" if times >= 10_000 else "about"
    return f"This evidence is {bound} {times:,g} times as likely from a {likelier} as from a {other}."


def share_text(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.1%})" if total else "none measured"


def rates_text(rates: ErrorRates, regime: str) -> str:
    return (
        f"Among {REGIMES[regime]}, “likely generated” was given to {share_text(rates.false_alarms, rates.real)} real "
        f"ones and {share_text(rates.detected, rates.generated)} generated ones; "
        f"{share_text(rates.cleared, rates.generated)} generated ones got “no artifacts found”. "
        f"Measured on {rates.measured_on}."
    )


def error_rate_text(record: Record) -> str:
    if record.error_rates and record.quality:
        return rates_text(record.error_rates, record.quality.regime)
    return "Error rates have not been measured for this combination of models." if record.score is not None else ""


def card_facts(model: Model) -> list[tuple[str, str]]:
    card = model.card
    widest = max((len(rule.weights) for rule in card.calibration), default=0)
    facts = {
        "Name": card.name,
        "Kind": card.kind,
        "SHA-256": model.sha256,
        "Preprocessing": ", ".join(f"{name}: {value}" for name, value in card.preprocessing.items()),
        "Locator": card.locator,
        "Simulators": ", ".join(f"{design['upsampler']} (depth {design['depth']})" for design in card.simulators),
        "Caution": card.simulated_fakes_only and SIMULATED_CAUTION,
        **{
            f"Errors, {rule.regime}": rates_text(rule.rates, rule.regime)
            for rule in card.calibration
            if len(rule.weights) == widest
        },
        "Data": card.data,
        "Terms": card.terms,
        "Command": card.command,
        "Seed": str(card.seed),
    }
    return [(name, str(value)) for name, value in facts.items() if value]
