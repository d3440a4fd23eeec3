"""The centred log spectrum for people to look at. It needs no torch, so the window can compute it."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from PIL import Image

from ganscope.engines.media.tiles import tile_corners
from ganscope.engines.problems import Problem
from ganscope.engines.record import Peak, PeakKind
from ganscope.engines.spectrum.peaks import measure_peaks, peak_kind, standing_out
from ganscope.engines.spectrum.residual import LUMA_CHROMA, noise_residual
from ganscope.resources import RESOURCES

CHANNELS = {
    "All channels": np.eye(3),
    "Luma": LUMA_CHROMA[:1],
    "Colour": LUMA_CHROMA[1:],
    "Red": [(1, 0, 0)],
    "Green": [(0, 1, 0)],
    "Blue": [(0, 0, 1)],
}
ALL_CHANNELS = next(iter(CHANNELS))
# Places across the centred spectrum, in cycles a pixel.
TICKS = {0.0: "−1/2", 0.25: "−1/4", 0.5: "0", 0.75: "1/4", 1.0: "1/2"}
LEAST_SIDE = 32
_TILE = 256
_MOST_TILES = 12


@dataclass
class Power:
    """The mean power of `tiles` square tiles, laid out as a real FFT gives it."""

    half: np.ndarray
    tiles: int
    residual: bool

    @cached_property
    def decibels(self) -> np.ndarray:
        """Centred, with one more row and column than a tile, so that both edges show."""
        size = len(self.half)
        right = np.roll(self.half, size // 2, axis=0)
        right = np.vstack([right, right[:1]])
        decibels = 10 * np.log10(np.hstack([right[::-1, :0:-1], right]) + 1e-6)
        if self.residual:
            # Taking out the fall with frequency leaves only what differs from its ring.
            decibels -= _ring_means(decibels)[_rings(len(decibels))]
        return decibels

    def levels(self, contrast: float = 0.5) -> tuple[float, float]:
        """The range that the colour map spans: the higher the contrast, the more is clipped."""
        clipped = 0.02 * 500**contrast
        low, high = np.percentile(self.decibels[::2, ::2], [clipped, 100 - clipped]).tolist()
        return low, max(high, low + (12 - 10 * contrast))

    def peaks(self) -> list[Peak]:
        return standing_out(measure_peaks(self.half), self.tiles)

    def profiles(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Decibels against cycles a pixel: the mean of each ring, of each column and of each row."""
        middle = len(self.half) // 2
        frequency = np.arange(middle + 1) / len(self.half)
        curves = {
            "Radial": _ring_means(self.decibels)[: middle + 1],
            "Horizontal": self.decibels.mean(axis=0)[middle:],
            "Vertical": self.decibels.mean(axis=1)[middle:],
        }
        return {name: (frequency[1:], curve[1:]) for name, curve in curves.items()}


def mean_power(
    image: Image.Image,
    channel: str = ALL_CHANNELS,
    residual: bool = False,
    box: tuple[int, int, int, int] | None = None,
    tile: int | None = None,
) -> Power:
    """Of the picture or of `box` within it, from tiles at native resolution."""
    left, top, right, bottom = box or (0, 0, *image.size)
    size = tile or min(_TILE, min(right - left, bottom - top) // 8 * 8)
    corners = tile_corners(right - left, bottom - top, size, _MOST_TILES) if size >= LEAST_SIDE else []
    if not corners:
        raise Problem(f"A spectrum needs at least {tile or LEAST_SIDE} px on each side.")
    # Without a window, the tile's own borders would draw a bright cross.
    window = np.outer(*[np.hanning(size)] * 2).astype(np.float32)
    total = np.zeros((size, size // 2 + 1), np.float32)
    for x, y in corners:
        pixels = np.asarray(image.crop((left + x, top + y, left + x + size, top + y + size)))
        planes = np.tensordot(np.array(CHANNELS[channel], np.float32), pixels, (1, 2))
        if residual:
            planes = noise_residual(planes)
        spectrum = np.fft.rfft2((planes - planes.mean(axis=(1, 2), keepdims=True)) * window, norm="ortho")
        total += (spectrum.real**2 + spectrum.imag**2).mean(axis=0)
    return Power(total / len(corners), len(corners), residual)


@cache
def typical_power(channel: str = ALL_CHANNELS, residual: bool = False) -> Power:
    """Of a real photo that was never compressed or enlarged, to stand beside the evidence's."""
    with Image.open(RESOURCES / "samples" / "coffee-photo.png") as photo:
        return mean_power(photo.convert("RGB"), channel, residual)


def pooled(powers: list[Power]) -> Power:
    """The geometric mean, so that one busy picture cannot drown the fingerprint that all share."""
    half = np.exp(np.mean([np.log(power.half + 1e-9) for power in powers], axis=0))
    return Power(half, sum(power.tiles for power in powers), powers[0].residual)


@dataclass
class Mark:
    x: float
    y: float
    kind: PeakKind
    prominence_db: float | None


def marks(peaks: list[Peak]) -> list[Mark]:
    """Every place in the centred spectrum where up-sampling or JPEG would peak, with the peak found there."""
    found = {}
    for peak in peaks:
        x, y = round(peak.x * 8), round(peak.y * 8)
        found[x % 8, y % 8] = found[-x % 8, -y % 8] = peak.prominence_db
    places = [(x, y) for x in range(9) for y in range(9) if (x, y) != (4, 4)]
    return [Mark(x / 8, y / 8, peak_kind(x - 4, y - 4), found.get((x % 8, y % 8))) for x, y in places]


def _rings(size: int) -> np.ndarray:
    offsets = np.arange(size) - size // 2
    return np.hypot(offsets[:, None], offsets).round().astype(int)


def _ring_means(decibels: np.ndarray) -> np.ndarray:
    rings = _rings(len(decibels)).ravel()
    return np.bincount(rings, decibels.ravel()) / np.maximum(np.bincount(rings), 1)
