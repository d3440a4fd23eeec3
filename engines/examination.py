"""All that the engines found in one picture, without its pixels."""

from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from ganscope.engines.finding import FaceLogit, Finding, Search, TileLogit
from ganscope.engines.landmarks.alignment import MIRRORED
from ganscope.engines.media.orientation import Orientation
from ganscope.engines.record import Face, Peak, Quality, Regime, Region


@dataclass(frozen=True)
class Examination:
    """`findings` has every known engine, and `subjects` what each reads. `unfit` says why none can be relied on."""

    size: tuple[int, int]
    quality: Quality
    findings: dict[str, Finding]
    unfit: str | None = None
    of_a_face: bool = False
    subjects: dict[str, str] = field(default_factory=dict)
    # Made only where the findings would clear the picture.
    search: Search = field(default_factory=Search)

    @property
    def logits(self) -> dict[str, float]:
        return {signal: logit for finding in self.findings.values() for signal, logit in finding.logits.items()}

    @property
    def faces(self) -> list[Face]:
        return [found.face for finding in self.findings.values() for found in finding.faces]

    @property
    def regimes(self) -> tuple[Regime, ...]:
        """Those whose calibration fits, the best first."""
        return ("face", self.quality.regime) if self.of_a_face else (self.quality.regime,)


@dataclass(frozen=True)
class Part:
    """Of a file. Without a `region` it is the whole picture; `name` is what a headline calls it, such as "face 2".

    `origin` is where the examined pixels start in the picture, if that is not the corner of the region's box.
    """

    examination: Examination
    region: Region | None = None
    name: str = ""
    origin: tuple[int, int] | None = None

    @property
    def corner(self) -> tuple[int, int]:
        return self.origin or (self.region.box[:2] if self.region else (0, 0))


def turned_back(finding: Finding, orientation: Orientation, size: tuple[int, int]) -> Finding:
    """A finding in a turned picture of `size`, with its places as they lie in the picture itself."""
    if not any(orientation):
        return finding

    def peaks(turned: tuple[Peak, ...]) -> tuple[Peak, ...]:
        places = orientation.points_before(np.reshape([(peak.x, peak.y) for peak in turned], (-1, 2)), (1, 1))
        return tuple(
            Peak(x, y, peak.kind, peak.prominence_db) for peak, (x, y) in zip(turned, places.tolist(), strict=True)
        )

    if reading := finding.spectrum:
        side = reading.tile_size
        tiles = tuple(
            TileLogit(*orientation.box_before((x, y, x + side, y + side), size)[:2], logit)
            for x, y, logit in reading.tiles
        )
        reading = replace(
            reading,
            tiles=tiles,
            measured=peaks(reading.measured),
            standing_out=peaks(reading.standing_out),
            unusual=peaks(reading.unusual),
        )
    faces = tuple(FaceLogit(face_before(face, orientation, size), logit) for face, logit in finding.faces)
    return replace(finding, spectrum=reading, decoder_peaks=peaks(finding.decoder_peaks), faces=faces)


def face_before(face: Face, orientation: Orientation, size: tuple[int, int]) -> Face:
    # Landmarks name pixels' centres, and a mirror makes a left eye of a right one.
    points = orientation.points_before(np.array(face.landmarks) + 0.5, size) - 0.5
    corners = orientation.points_before(np.reshape(face.box, (2, 2)), size)
    return _placed(face, points[MIRRORED] if orientation.mirrors else points, np.sort(corners, axis=0))


def shifted_face(face: Face, origin: tuple[int, int]) -> Face:
    return _placed(face, np.add(face.landmarks, origin), np.add(np.reshape(face.box, (2, 2)), origin))


def _placed(face: Face, points: np.ndarray, corners: np.ndarray) -> Face:
    landmarks = [(x, y) for x, y in points.round(2).tolist()]
    return structs.replace(face, box=tuple(corners.ravel().round(1).tolist()), landmarks=landmarks)
