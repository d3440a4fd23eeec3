"""What the analysis of one file says. This is the JSON record of `scan`, and what a case stores."""

from typing import Literal

from msgspec import Struct, field

EngineName = Literal["spectrum", "landmarks", "backbone"]
ENGINES: tuple[EngineName, ...] = ("spectrum", "landmarks", "backbone")
Verdict = Literal["likely_generated", "inconclusive", "no_artifacts_found"]
Regime = Literal["intact", "compressed", "small"]
REGIMES: tuple[Regime, ...] = ("intact", "compressed", "small")
PeakKind = Literal["quarter", "edge", "eighth"]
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


class Credentials(Struct):
    state: Literal["intact", "untrusted", "tampered", "unreadable", "remote"]
    signer: str | None = None
    generator: str | None = None
    source_types: list[str] = []
    failures: list[str] = []


class Provenance(Struct):
    declares_ai: bool = False
    declarations: list[str] = []
    format: str | None = None
    camera: str | None = None
    software: str | None = None
    taken: str | None = None
    jpeg_quality: int | None = None
    digital_source_type: str | None = None
    generator: str | None = None
    generator_settings: str | None = None
    c2pa: Credentials | None = None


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


class Record(Struct, kw_only=True):
    path: str
    sha256: str | None = None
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
    reasons: list[str] = []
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
