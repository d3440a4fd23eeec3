"""JPEG compression, measured from pixels so that saving a JPEG as PNG changes nothing."""

import numpy as np
from numpy.typing import NDArray

from ganscope.engines.record import Quality, Regime

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_COSINES = (np.cos(np.outer(np.arange(1, 4), np.arange(8) + 0.5) * np.pi / 8) / 2).astype(np.float32)
# The DCT functions (2,2), (1,3), (3,1), (2,3) and (3,2), which JPEG's usual table quantises by 16 to 24 at quality 50.
_DOWN, _ACROSS = np.array([(2, 2), (1, 3), (3, 1), (2, 3), (3, 2)]).T - 1
_MOST_TILES = 4
_ROUNDING_NOISE = 1.25
_JPEG_GAP, _HEAVY_GAP = 3.25, 14.0
_EMPTIED = 0.5
_SMALL_SIDE = 320
# Rounding to 8 bits alone gives 0.6.
_LEAST_COLOUR_DETAIL = 1.0


def measure_quality(tiles: NDArray[np.uint8], shorter_side: int) -> Quality:
    """Quantising leaves a gap between zero and the first step in the DCT of blocks on JPEG's grid, and none off it.

    The narrow gap opens below quality 90 or so, the wide one below 55.
    """
    if len(tiles):
        luma = tiles[:: -(-len(tiles) // _MOST_TILES)].astype(np.float32) @ _LUMA
        for x, y in dict.fromkeys([(0, 0), _blockiest_phase(luma)]):
            on_grid, off_grid = _coefficients(luma, x, y), _coefficients(luma, (x + 4) % 8, (y + 4) % 8)
            narrow, wide = (_filling(on_grid, off_grid, gap) for gap in (_JPEG_GAP, _HEAVY_GAP))
            if min(narrow, wide) < _EMPTIED:
                regime: Regime = "small" if shorter_side <= _SMALL_SIDE else "compressed"
                return Quality("heavy" if wide < _EMPTIED / 4 else "jpeg", regime)
    return Quality("none", "intact" if len(tiles) and _colour_detail(tiles) >= _LEAST_COLOUR_DETAIL else "smoothed")


def _colour_detail(tiles: NDArray[np.uint8]) -> float:
    """How much colour alternates from pixel to pixel. Lossy formats and greyscale leave none, whatever follows them."""
    some = tiles[:: -(-len(tiles) // _MOST_TILES), :32].astype(np.int16)
    colour = some[..., 0] - some[..., 1]
    return float(
        np.abs(colour[:, ::2, ::2] - colour[:, ::2, 1::2] - colour[:, 1::2, ::2] + colour[:, 1::2, 1::2]).mean()
    )


def _blockiest_phase(luma: NDArray[np.float32]) -> tuple[int, int]:
    """Where the grid starts in a JPEG that was cropped or turned."""

    def phase(lines: NDArray[np.float32]) -> int:
        bend = np.minimum(np.abs(np.diff(lines, 3)), 12).sum(axis=(0, 1))
        return int(bend[: len(bend) // 8 * 8].reshape(-1, 8).sum(axis=0).argmax() + 2) % 8

    return phase(luma[:, ::4]), phase(luma[:, :, ::4].swapaxes(1, 2))


def _coefficients(luma: NDArray[np.float32], x: int, y: int) -> NDArray[np.float32]:
    count = luma.shape[1] // 8 - 1
    down = _COSINES @ luma[:, y : y + 8 * count, x : x + 8 * count].reshape(len(luma), count, 8, -1)
    return np.abs((_COSINES @ down.reshape(-1, 8).T).reshape(3, -1, 3, count)[_ACROSS, :, _DOWN])


def _filling(on_grid: NDArray[np.float32], off_grid: NDArray[np.float32], gap: float) -> float:
    """How full the gap is on the grid, as a share of how full it is off it."""
    on, off = (np.count_nonzero((values > _ROUNDING_NOISE) & (values < gap)) for values in (on_grid, off_grid))
    return float((on + 1) / (off + 1))
