"""From the engines' findings to a verdict with its reasons."""

from statistics import fmean

from ganscope.engines.finding import MIN_SIDE, Finding
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import LOGIT_DECIMALS, EngineName, EngineResult, Frame, Provenance, Record, Verdict
from ganscope.engines.registry import ENGINES
from ganscope.engines.verdict.fusion import Fusion, Weighed, likelihood_ratio, probability

_CREDENTIALS = {
    "tampered": "Its Content Credentials fail validation: the file or the manifest changed after signing.",
    "remote": "It links to Content Credentials stored elsewhere, which were not fetched.",
}


def judge(record: Record, picture: Picture, findings: dict[EngineName, Finding], fusion: Fusion) -> Weighed | None:
    """Fill in all of `record` that follows from pixels, and return the evidence if the picture is fit to judge."""
    record.width, record.height = picture.image.size
    record.quality = picture.quality
    regime = picture.quality.regime
    reasons = []
    for engine, finding in findings.items():
        score = None if finding.logit is None else fusion.score(engine, finding.logit, regime)
        logit = None if finding.logit is None else round(finding.logit, LOGIT_DECIMALS)
        record.engines.append(EngineResult(engine, score, finding.summary, logit))
        lead = (
            f"The {engine.removesuffix('s')} engine did not judge. {finding.summary}"
            if score is None
            else _describe(engine, score)
        )
        reasons += [lead, *finding.notes]
        if finding.spectrum and score is not None:
            record.spectrum = finding.spectrum
            record.spectrum.score = score
            for tile in finding.spectrum.tiles:
                tile.score = round(fusion.score(engine, tile.score, regime), 3)
        for face in finding.faces:
            face.score = None if face.score is None else fusion.score(engine, face.score, regime)
            record.faces.append(face)
    logits = {engine: finding.logit for engine, finding in findings.items() if finding.logit is not None}
    weighed = fusion.weigh(logits, regime) if logits else None
    record.reasons = reasons
    if picture.quality.compression != "none":
        record.reasons.append("JPEG compression has erased some fine traces, so the evidence weighs less.")
    unfit = _unfit(picture)
    _conclude(record, weighed, unfit)
    return None if unfit else weighed


def average_frames(frames: list[tuple[Record, Weighed | None]]) -> Record:
    """The record of a video's most typical frame, with the mean of all frames' evidence as its score."""
    timeline = [Frame(frame.shown_seconds or 0, frame.score if weighed else None) for frame, weighed in frames]
    judged = [(frame, weighed) for frame, weighed in frames if weighed]
    record = frames[0][0]
    if judged:
        log_ratio = fmean(weighed.log_ratio for _, weighed in judged)
        accuse_from = fmean(weighed.accuse_from for _, weighed in judged)
        clear_below = fmean(weighed.clear_below for _, weighed in judged)
        record, typical = min(judged, key=lambda pair: abs(pair[1].log_ratio - log_ratio))
        del record.reasons[0]
        _conclude(record, Weighed(log_ratio, accuse_from, clear_below, typical.rates))
    record.frames = timeline
    record.reasons.append(
        f"The score averages {len(judged)} of {len(frames)} evenly spaced frames, and the details are those of the most "
        "typical one. The error rates were measured on still images, not on video."
    )
    return record


def _conclude(record: Record, weighed: Weighed | None, unfit: str | None = None) -> None:
    if weighed:
        record.score, record.likelihood_ratio = probability(weighed.log_ratio), likelihood_ratio(weighed.log_ratio)
        record.threshold, record.clear_below = probability(weighed.accuse_from), probability(weighed.clear_below)
        record.error_rates = weighed.rates
    record.verdict, headline = _decide(record, weighed, unfit)
    record.reasons.insert(0, headline)


def apply_provenance(record: Record, provenance: Provenance) -> None:
    record.provenance = provenance
    if provenance.c2pa and provenance.c2pa.state in _CREDENTIALS:
        record.reasons.append(_CREDENTIALS[provenance.c2pa.state])
    if provenance.declares_ai:
        if record.verdict != "likely_generated":
            record.reasons[0] = "The pixels alone do not support this verdict."
        record.verdict = "likely_generated"
        record.reasons[:0] = ["The file declares an AI origin.", *provenance.declarations]


def _decide(record: Record, weighed: Weighed | None, unfit: str | None) -> tuple[Verdict, str]:
    if unfit or weighed is None:
        return "inconclusive", unfit or "No engine could judge this picture."
    if weighed.log_ratio >= weighed.accuse_from:
        return "likely_generated", "The evidence is stronger than in almost any real photo measured."
    if weighed.log_ratio >= weighed.clear_below:
        return "inconclusive", "The evidence is too weak to call either way."
    if record.quality and record.quality.compression == "heavy":
        return "inconclusive", "Nothing was found, but the picture is too compressed for artifacts to have shown."
    if all(result.score is None for result in record.engines if result.engine != "landmarks"):
        return "inconclusive", "The face's geometry is ordinary, but no engine looked for artifacts."
    return "no_artifacts_found", "The evidence is weaker than in most generated pictures measured."


def _unfit(picture: Picture) -> str | None:
    if min(picture.image.size) < MIN_SIDE:
        return "The picture is too small to judge."
    return None if picture.tiles.corners else "The picture is too flat to judge."


def _describe(engine: EngineName, score: float) -> str:
    leanings = ((0.95, "is typical of generated images"), (0.7, "leans towards generated"), (0.3, "is ambiguous"))
    leaning = next((words for least, words in leanings if score >= least), "shows no sign of generation")
    return f"{ENGINES[engine].subject} {leaning}."
