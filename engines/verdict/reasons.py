"""The wording of a verdict's headline and reasons. A reason tells the classes apart, or says what was not examined."""

from collections.abc import Iterator, Sequence
from typing import Literal

from ganscope.engines.examination import Examination, Part
from ganscope.engines.finding import Finding
from ganscope.engines.media.claims import Provenance
from ganscope.engines.models.card import GAN, SIMULATED, TAUGHT, TODAY
from ganscope.engines.record import Peak, Reason, Record, Verdict
from ganscope.engines.verdict.calibration import Calibration

# Why a verdict is what it is.
Ground = Literal[
    "strong", "weak", "absent", "unfit", "unjudged", "cannot_clear", "too_compressed", "partly_examined", "doubted",
    "one_of_many", "foreign_area", "uneven",
]  # fmt: skip
LEANS_FROM, _TYPICAL_FROM, _AGAINST_BELOW = 0.8, 0.95, 0.2
_MOST_NAMED = 3
_HEADLINES: dict[Ground, str] = {
    "strong": "The signs of generation{where} are stronger than in almost any real picture measured{maker}.",
    "weak": "The evidence is too weak to call either way.",
    "absent": "It lacks the signs that the generators measured nearly always leave, and no area stands out. A small or "
    "very careful edit could be missed.",
    "foreign_area": "As a whole it shows no sign of generation, but an area differs from the rest. It may have been "
    "pasted in or redrawn; some untouched photos have such an area too.",
    "uneven": "As a whole it shows no sign of generation. Like many untouched photos, it is too varied to rule out a "
    "small edit.",
    "unjudged": "Nothing here could be judged.",
    "cannot_clear": "Nothing strong was found, but these engines and models cannot rule a generator out.",
    "too_compressed": "Nothing was found, but the picture is too compressed for traces to have shown.",
    "partly_examined": "Nothing was found, but not all of the file could be ruled on.",
    "doubted": "The pixels show nothing, but the file's metadata gives cause for doubt.",
    "one_of_many": "The signs of generation{where} would accuse it alone, but are too weak among so many parts.",
}
_MAKERS = {
    GAN: "a GAN",
    TODAY: "one of today's generators",
    SIMULATED: "the simulators",
    TAUGHT: "a taught generator",
}
_CREDENTIALS = {
    "tampered": Reason(
        "credentials",
        "weakens",
        "Its Content Credentials fail validation: the file or the manifest changed after signing.",
    ),
    "remote": Reason(
        "credentials", "not_examined", "It links to Content Credentials stored elsewhere, which were not fetched."
    ),
}
_HANDLING = {
    "compressed": "JPEG compression has erased some fine traces, so the evidence weighs less.",
    "small": "The picture is small and compressed, so few fine traces are left.",
    "smoothed": "The finest colour detail is missing, as after resizing or recompression, so the evidence weighs less.",
}
_PEAK_PLACES = {"quarter": "1/4 cycle a pixel (a period of 4 px)", "edge": "1/2 cycle a pixel (a period of 2 px)"}


def headline(ground: Ground, part: str = "", kind: str | None = None, unfit: str | None = None) -> str:
    if ground == "unfit":
        return unfit or _HEADLINES["unjudged"]
    maker = f", and point to {_MAKERS[kind]}" if kind in _MAKERS else ""
    return _HEADLINES[ground].format(where=f" in {part}" if part else "", maker=maker)


def declared_headline(provenance: Provenance, ground: Ground) -> str:
    claim = "declares that it was edited with AI" if provenance.edited_with_ai else "declares an AI origin"
    return f"The file {claim}, and its pixels agree." if ground == "strong" else f"The file {claim}."


def casts_doubt(provenance: Provenance) -> bool:
    return bool(provenance.suspicions or (provenance.c2pa and provenance.c2pa.state in _CREDENTIALS))


def from_provenance(provenance: Provenance) -> Iterator[Reason]:
    yield from (Reason("declaration", "for", sentence) for sentence in provenance.declarations)
    yield from (Reason("metadata", "for", sentence) for sentence in provenance.suspicions)
    if provenance.c2pa and provenance.c2pa.state in _CREDENTIALS:
        yield _CREDENTIALS[provenance.c2pa.state]


def from_findings(examination: Examination, calibration: Calibration) -> Iterator[Reason]:
    for engine, finding in examination.findings.items():
        subject = examination.subjects.get(engine, engine)
        if not finding.logits:
            yield Reason(engine, "not_examined", f"{subject} was not examined. {finding.summary}")
        else:
            score, kinds = calibration.alone(finding.logits, examination.regimes)
            maker = _MAKERS.get(kinds.pop(), "a generator") if len(kinds) == 1 else "a generator"
            if score >= LEANS_FROM:
                leaning = "is typical of" if score >= _TYPICAL_FROM else "leans towards"
                yield Reason(engine, "for", f"{subject} {leaning} {maker}.")
                yield from _from_peaks(finding)
            elif score < _AGAINST_BELOW:
                yield Reason(engine, "against", f"{subject} shows no sign of {maker}.")
        for number, (face, _) in enumerate(finding.faces, 1):
            if face.unscored_because:
                yield Reason("face", "not_examined", f"Face {number} was not scored: it is {face.unscored_because}.")
    if not examination.unfit and examination.quality.regime in _HANDLING:
        yield Reason("handling", "weakens", _HANDLING[examination.quality.regime])


def from_parts(parts: Sequence[Part], tries: float, verdict: Verdict) -> Iterator[Reason]:
    if round(tries) > 1 and verdict != "no_artifacts_found":
        text = f"{len(parts)} parts were judged, so each needed evidence {tries:.0f} times rarer in real pictures."
        yield Reason("parts", "weakens", text)


def from_items(items: Sequence[Record]) -> Iterator[Reason]:
    accused = sum(item.verdict == "likely_generated" for item in items)
    cleared = sum(item.verdict == "no_artifacts_found" for item in items)
    if accused:
        yield Reason("items", "for", f"Likely generated, each judged alone: {accused:,} of its {len(items):,} items.")
    if cleared:
        yield Reason("items", "against", f"No artifacts found in {cleared:,} of its {len(items):,} items.")


def items_declare(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return f"An AI origin is declared by what it holds: {', '.join(names[:_MOST_NAMED])}{more}."


def _from_peaks(finding: Finding) -> Iterator[Reason]:
    unusual = finding.spectrum.unusual if finding.spectrum else ()
    if peak := next((peak for peak in unusual if peak.kind in _PEAK_PLACES), None):
        text = f"The spectrum peaks at {_PEAK_PLACES[peak.kind]}, {_height(peak)}, as up-sampling leaves it."
        yield Reason("peak", "for", text)
    if finding.decoder_peaks:
        text = f"The noise repeats on a decoder's grid of 16 px, with a peak {_height(finding.decoder_peaks[0])}."
        yield Reason("peak", "for", text)


def _height(peak: Peak) -> str:
    return f"{peak.prominence_db:.0f} dB above its surroundings and higher than in 99 of 100 real pictures"
