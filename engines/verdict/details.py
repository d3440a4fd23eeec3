"""Findings as a record shows them: with calibrated scores, and in the whole picture's pixels."""

from collections.abc import Sequence

from msgspec import structs

from ganscope.engines.examination import Part, shifted_face
from ganscope.engines.finding import Finding
from ganscope.engines.record import LOGIT_DECIMALS, EngineResult, Face, Peak, PeakKind, Record, Spectrum, Tile
from ganscope.engines.verdict.calibration import Calibration
from ganscope.engines.verdict.reasons import LEANS_FROM


def with_details(record: Record, worst: Part, parts: Sequence[Part], calibration: Calibration) -> Record:
    examination = worst.examination
    results, spectrum, decoder_peaks = [], None, list[Peak]()
    for engine, finding in examination.findings.items():
        if not finding.logits:
            results.append(EngineResult(engine, None, finding.summary))
            continue
        score, _ = calibration.alone(finding.logits, examination.regimes)
        results.append(
            EngineResult(engine, score, finding.summary, round(max(finding.logits.values()), LOGIT_DECIMALS))
        )
        spectrum = spectrum or _spectrum(finding, score, worst, calibration)
        if score >= LEANS_FROM:
            decoder_peaks += finding.decoder_peaks
    faces = [face for part in _showing_faces(worst, parts) for face in _faces(part, calibration)]
    faces.sort(key=lambda face: face.box[0] - face.box[2])
    return structs.replace(
        record,
        quality=examination.quality,
        engines=results,
        spectrum=spectrum,
        decoder_peaks=decoder_peaks,
        faces=faces,
    )


def _showing_faces(worst: Part, parts: Sequence[Part]) -> Sequence[Part]:
    """A video's other frames show other faces, and a face that was cut out is in the picture around it too."""
    if worst.region and worst.region.from_seconds is not None:
        parts = [part for part in parts if part.region and part.region.from_seconds == worst.region.from_seconds]
    return [part for part in parts if not part.examination.of_a_face] or parts


def _spectrum(finding: Finding, score: float, part: Part, calibration: Calibration) -> Spectrum | None:
    if not (reading := finding.spectrum):
        return None
    left, top = part.corner
    tiles = [
        Tile(left + x, top + y, round(_score_of(logit, finding, part, calibration), 3)) for x, y, logit in reading.tiles
    ]
    strongest: dict[PeakKind, float] = {peak.kind: peak.prominence_db for peak in reversed(reading.measured)}
    return Spectrum(score, list(reading.standing_out), strongest, reading.tile_size, tiles)


def _faces(part: Part, calibration: Calibration) -> list[Face]:
    return [
        structs.replace(
            shifted_face(face, part.corner),
            score=None if logit is None else _score_of(logit, finding, part, calibration),
        )
        for finding in part.examination.findings.values()
        for face, logit in finding.faces
    ]


def _score_of(logit: float, finding: Finding, part: Part, calibration: Calibration) -> float:
    """What the engine would score if its whole finding were like this tile or face."""
    return calibration.alone(dict.fromkeys(finding.logits, logit), part.examination.regimes)[0]
