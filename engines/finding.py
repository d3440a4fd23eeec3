"""The contract that every engine keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Box, Face, Peak, RegionKind

MIN_SIDE = 128


class TileLogit(NamedTuple):
    x: int
    y: int
    logit: float


class FaceLogit(NamedTuple):
    face: Face
    logit: float | None


class AreaMap(NamedTuple):
    """`scores` are for having been generated, from 0 to 1 at even odds beforehand, on a grid that spans the picture."""

    scores: np.ndarray
    foreign_area: Box | None = None


class Search(NamedTuple):
    """For an edited area. Many untouched photos are too `uneven` to rule one out, and few have a `foreign_area`."""

    uneven: bool = False
    foreign_area: Box | None = None


@dataclass(frozen=True)
class SpectrumReading:
    """`measured` has every place where a peak could be, and `unusual` those that are rare in real photos."""

    tile_size: int
    tiles: tuple[TileLogit, ...]
    measured: tuple[Peak, ...]
    standing_out: tuple[Peak, ...]
    unusual: tuple[Peak, ...] = ()


@dataclass(frozen=True)
class Finding:
    """Uncalibrated evidence of generation. Without `logits` the engine abstains, and `summary` says why.

    A logit's key is its signal: the engine's name, followed by a dot and the head's where it has several.
    """

    summary: str
    logits: dict[str, float] = field(default_factory=dict)
    spectrum: SpectrumReading | None = None
    decoder_peaks: tuple[Peak, ...] = ()
    faces: tuple[FaceLogit, ...] = ()
    search: Search = field(default_factory=Search)


class Engine(Protocol):
    def prepare(self, picture: Picture, region: RegionKind | None) -> Any | Finding:
        """Runs on a worker's core. Gives inputs that can be pickled, or the finding of an engine that abstains."""

    def score(self, batch: Sequence[Any]) -> list[Finding]:
        """Runs where the device is, on inputs from any number of files."""


def engine_of(signal: str) -> str:
    return signal.partition(".")[0]


def too_small(side: int) -> Finding:
    return Finding(f"The picture is too small: each side needs {side} px.")


def too_flat() -> Finding:
    return Finding("The picture is too flat or too plain to hold traces.")


def unfit_for_textures(picture: Picture) -> Finding | None:
    if min(picture.size) < MIN_SIDE:
        return too_small(MIN_SIDE)
    return None if picture.tiles.corners else too_flat()
