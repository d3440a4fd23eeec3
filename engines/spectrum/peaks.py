"""Replication peaks: how far the spectrum rises above its surroundings at each eighth."""

import math
from functools import cache

import numpy as np

from ganscope.engines.record import REGIMES, Peak, PeakKind, Regime

TELLING_KINDS: tuple[PeakKind, ...] = ("quarter", "edge")
_NEIGHBOURS = np.array([-5, -4, -3, -2, 2, 3, 4, 5])


def peak_kind(x: int, y: int) -> PeakKind:
    """For a frequency in eighths of a cycle a pixel. One ×2 up-sampling fills the edges, a second the quarters."""
    if x % 2 or y % 2:
        return "eighth"
    return "quarter" if x % 4 or y % 4 else "edge"


# One of each mirrored pair, and not the centre.
_LATTICE = [(x, y) for x in range(5) for y in range(-3, 5) if (x, y) != (0, 0) and (x % 4 or y >= 0)]


def measure_peaks(power: np.ndarray) -> list[Peak]:
    """Every lattice point of a square tile's real-FFT power, whose side is a multiple of 8, strongest first."""
    centre, across, down = (power[index] for index in _bins(power.shape[0]))
    # Straight edges draw lines through the spectrum, so a peak has to rise above both its row and its column.
    floor = np.maximum(across.mean(axis=1), down.mean(axis=1))
    prominence = 10 * np.log10((centre + 1e-12) / (floor + 1e-12))
    peaks = [
        Peak(0.5 + x / 8, 0.5 + y / 8, peak_kind(x, y), round(decibels, 1))
        for (x, y), decibels in zip(_LATTICE, prominence.tolist(), strict=True)
    ]
    return sorted(peaks, key=lambda peak: -peak.prominence_db)


def standing_out(peaks: list[Peak], tile_count: int) -> list[Peak]:
    """The peaks that chance would rarely give. Noise in the mean power falls with the root of the tiles averaged."""
    return [peak for peak in peaks if peak.prominence_db >= 3 + 6 / math.sqrt(tile_count)]


def unusual_peaks(peaks: list[Peak], limits: np.ndarray | None, regime: Regime) -> list[Peak]:
    """`limits` has a row a regime and a column for each of `TELLING_KINDS`: what 99 in 100 real pictures stay under."""
    if limits is None:
        return []
    limit = dict(zip(TELLING_KINDS, limits[REGIMES.index(regime)].tolist(), strict=True))
    return [peak for peak in peaks if peak.prominence_db > limit.get(peak.kind, math.inf)]


@cache
def _bins(size: int) -> list[tuple[np.ndarray, np.ndarray]]:
    x, y = np.array(_LATTICE).T * (size // 8)

    def stored(column: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mirrored = column % size > size // 2
        return np.where(mirrored, -row, row) % size, np.where(mirrored, -column, column) % size

    return [stored(x, y), stored(x[:, None] + _NEIGHBOURS, y[:, None]), stored(x[:, None], y[:, None] + _NEIGHBOURS)]
