"""What the analysis of one file says. This is the JSON record of `scan`, and what a case stores."""

from typing import Literal, get_args

from msgspec import Struct, field

from ganscope.engines.media.claims import Provenance

EngineName = str
Verdict = Literal["likely_generated", "inconclusive", "no_artifacts_found"]
# The order is stored in model files, so a new regime goes last.
Regime = Literal["intact", "compressed", "small", "smoothed", "face"]
REGIMES: tuple[Regime, ...] = get_args(Regime)
PeakKind = Literal["quarter", "edge", "eighth", "sixteenth"]
Direction = Literal["for", "against", "weakens", "not_examined"]
RegionKind = Literal["picture", "face", "area", "span"]
Box = tuple[int, int, int, int]
LOGIT_DECIMALS = 4


class Peak(Struct, frozen=True):
    """A peak and, by symmetry, its twin. `x` and `y` run from 0 to 1 across the centred spectrum."""

    x: float
    y: float
    kind: PeakKind
    prominence_db: float


class Tile(Struct, frozen=True):
    x: int
    y: int
    score: float


class Spectrum(Struct, frozen=True):
    score: float
    peaks: list[Peak]
    strongest_db: dict[PeakKind, float]
    tile_size: int
    tiles: list[Tile]


class Face(Struct, frozen=True):
    box: tuple[float, float, float, float]
    landmarks: list[tuple[float, float]]
    score: float | None = None
    unscored_because: str | None = None
    stylegan_eye_position: bool = False


class EngineResult(Struct, frozen=True):
    engine: EngineName
    score: float | None
    summary: str
    logit: float | None = None


class Quality(Struct, frozen=True):
    """What the pixels alone say about how much evidence can have survived."""

    compression: Literal["none", "jpeg", "heavy"]
    regime: Regime


class ModelUsed(Struct, frozen=True):
    name: str
    sha256: str
    kind: str


class Outcomes(Struct, frozen=True):
    """The verdicts on some generated pictures."""

    generated: int
    detected: int
    cleared: int


class ErrorRates(Struct, frozen=True):
    """How the verdict did on labelled pictures like this one. `by_kind` splits the generated ones by their maker."""

    measured_on: str
    real: int
    false_alarms: int
    generated: int
    detected: int
    cleared: int
    by_kind: dict[str, Outcomes] = {}
    cllr: float | None = None


class Frame(Struct, frozen=True):
    seconds: float
    score: float | None


class Reason(Struct, frozen=True):
    kind: str
    direction: Direction
    text: str


class Region(Struct, frozen=True):
    """A part that was judged by itself. `box` is left, top, right and bottom, in the upright picture's pixels."""

    kind: RegionKind
    box: Box
    score: float | None = None
    verdict: Verdict | None = None
    from_seconds: float | None = None
    to_seconds: float | None = None
    round: bool = False


class Parent(Struct, frozen=True):
    path: str
    sha256: str


class Record(Struct, kw_only=True, frozen=True):
    path: str
    sha256: str | None = None
    parent: Parent | None = None
    items: int = 0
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
    likelihood_bounded: bool = False
    likely_kind: str | None = None
    headline: str | None = None
    reasons: list[str] = []
    evidence: list[Reason] = []
    regions: list[Region] = []
    engines: list[EngineResult] = []
    spectrum: Spectrum | None = None
    decoder_peaks: list[Peak] = []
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
