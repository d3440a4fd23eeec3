"""What the analysis of one file says. This is the JSON record of `scan`, and what a case stores."""

from typing import Literal

from msgspec import Struct, field

from ganscope.engines.media.claims import Provenance

EngineName = str
Verdict = Literal["likely_generated", "inconclusive", "no_artifacts_found"]
Regime = Literal["intact", "compressed", "small"]
REGIMES: tuple[Regime, ...] = ("intact", "compressed", "small")
PeakKind = Literal["quarter", "edge", "eighth"]
Direction = Literal["for", "against", "weakens", "not_examined"]
RegionKind = Literal["picture", "face", "area", "span"]
LOGIT_DECIMALS = 4


class Peak(Struct):
    """A peak and, by symmetry, its twin. `x` and `y` run from 0 to 1 across the centred spectrum."""

    x: float
    y: float
    kind: PeakKind
    prominence_db: float


class Tile(Struct):
    x: int
    y: int
    score: float


class Spectrum(Struct):
    score: float
    peaks: list[Peak]
    strongest_db: dict[PeakKind, float]
    tile_size: int
    tiles: list[Tile]


class Face(Struct):
    box: tuple[float, float, float, float]
    landmarks: list[tuple[float, float]]
    score: float | None = None
    unscored_because: str | None = None
    stylegan_eye_position: bool = False


class EngineResult(Struct):
    engine: EngineName
    score: float | None
    summary: str
    logit: float | None = None


class Quality(Struct):
    """What the pixels alone say about how much evidence can have survived."""

    compression: Literal["none", "jpeg", "heavy"]
    regime: Regime


class ModelUsed(Struct, frozen=True):
    name: str
    sha256: str
    kind: str


class ErrorRates(Struct):
    """How the verdict did on labelled pictures like this one."""

    measured_on: str
    real: int
    false_alarms: int
    generated: int
    detected: int
    cleared: int


class Frame(Struct):
    seconds: float
    score: float | None


class Reason(Struct, frozen=True):
    kind: str
    direction: Direction
    text: str


class Region(Struct, frozen=True):
    """A part that was judged by itself. `box` is left, top, right and bottom, in the upright picture's pixels."""

    kind: RegionKind
    box: tuple[int, int, int, int]
    score: float | None = None
    verdict: Verdict | None = None
    from_seconds: float | None = None
    to_seconds: float | None = None


class Parent(Struct, frozen=True):
    path: str
    sha256: str


class Record(Struct, kw_only=True):
    path: str
    sha256: str | None = None
    parent: Parent | None = None
    status: Literal["ok", "error"] = "ok"
    error: str | None = None
    skipped: bool = False
    width: int | None = None
    height: int | None = None
    verdict: Verdict | None = None
    score: float | None = None
    threshold: float | None = None
    clear_below: float | None = None
    likelihood_ratio: float | None = None
    headline: str | None = None
    reasons: list[str] = []
    evidence: list[Reason] = []
    regions: list[Region] = []
    engines: list[EngineResult] = []
    spectrum: Spectrum | None = None
    faces: list[Face] = []
    quality: Quality | None = None
    error_rates: ErrorRates | None = None
    pages: int = 1
    frames: list[Frame] = []
    shown_seconds: float | None = None
    provenance: Provenance = field(default_factory=Provenance)
    models: list[ModelUsed] = []
    device: str | None = None
    likeness: str | None = None
