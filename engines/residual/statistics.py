"""Statistics of a picture's noise, folded on the 16 px grid that today's decoders build their pictures on."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from ganscope.engines.media.picture import Picture
from ganscope.engines.spectrum.residual import LUMA_CHROMA, neighbour_difference

PERIOD = 16
_BLOCK = 4 * PERIOD
MOST_SIDE = 768
_MOST_BLOCKS = 36
# Edges are clipped, so that they do not drown what is faint and everywhere.
_CLIP = 10
_HALF = PERIOD // 2 + 1
_ONE_OF_EACH_PAIR = np.triu_indices(_HALF)
_MIXING = np.array(LUMA_CHROMA, np.float32)


class NoiseStatistics(NamedTuple):
    """`grid_db` is how far the spectrum rises above its surroundings at each sixteenth, laid out as a real FFT's."""

    features: np.ndarray
    grid_db: np.ndarray


def measure_noise(picture: Picture, most_side: int) -> NoiseStatistics:
    """Of the centre, at the picture's own resolution. No figure depends on where the grid starts."""
    width, height = (min(side, most_side) // _BLOCK * _BLOCK for side in picture.size)
    left, top = (picture.size[0] - width) // 2, (picture.size[1] - height) // 2
    pixels = np.asarray(picture.crop((left, top, left + width, top + height)))
    colours = neighbour_difference(np.ascontiguousarray(pixels.transpose(2, 0, 1), np.int16))
    noise = (_MIXING @ colours.reshape(3, -1).astype(np.float32)).reshape(colours.shape).clip(-_CLIP, _CLIP)
    blocks = noise.reshape(3, height // _BLOCK, _BLOCK, width // _BLOCK, _BLOCK).swapaxes(2, 3)
    some = blocks[:, *np.divmod(_spread(blocks.shape[1] * blocks.shape[2]), blocks.shape[2])]
    floor = _floor(np.square(np.abs(fft.rfft2(some, norm="ortho"))).mean(axis=1))
    periods = width * height / PERIOD**2
    peaks = periods * _folded_power(noise) / floor
    unevenness = periods * _folded_power(np.abs(noise[:1])) / (np.abs(some[0]).var() + 1e-3)
    levels = [np.bincount(np.abs(plane).astype(np.intp).ravel(), minlength=_CLIP + 1) / plane.size for plane in some]
    features = [
        _any_way_up(np.log1p(np.concatenate([peaks, unevenness]))),
        _any_way_up(np.log(floor)),
        np.sqrt(levels),
        _agreement(colours[:, ::4].clip(-_CLIP, _CLIP).reshape(3, -1).astype(np.float32)),
    ]
    grid_db = 10 * np.log10(peaks.mean(axis=0) + 1e-3)
    return NoiseStatistics(np.concatenate([np.ravel(part) for part in features]).astype(np.float32), grid_db)


def _spread(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, _MOST_BLOCKS)).round().astype(int)


def _folded_power(planes: np.ndarray) -> np.ndarray:
    """The power of what repeats in every cell of the grid. All else averages away."""
    rows = planes.reshape(len(planes), -1, PERIOD, planes.shape[2]).mean(axis=1)
    cell = rows.reshape(len(planes), PERIOD, -1, PERIOD).mean(axis=2)
    return np.square(np.abs(fft.rfft2(cell - cell.mean(axis=(1, 2), keepdims=True), norm="ortho")))


def _floor(power: np.ndarray) -> np.ndarray:
    """The blocks' power beside each sixteenth: the mean of its diagonal neighbours, which no grid reaches."""
    step = _BLOCK // PERIOD
    rows, columns = np.arange(0, _BLOCK, step), np.arange(0, _BLOCK // 2 + 1, step)
    around = (
        power[:, (rows + down) % _BLOCK][..., (columns + across).clip(1, _BLOCK // 2 - 1)]
        for down in (-1, 1)
        for across in (-1, 1)
    )
    return np.mean(list(around), axis=0) + 1e-2


def _any_way_up(spectra: np.ndarray) -> np.ndarray:
    quadrant = (spectra[:, :_HALF] + spectra[:, -np.arange(_HALF)]) / 2
    return (quadrant + quadrant.swapaxes(1, 2))[:, *_ONE_OF_EACH_PAIR]


def _agreement(channels: np.ndarray) -> np.ndarray:
    """How alike the red, green and blue noise are."""
    products = channels @ channels.T + 1
    norms = np.sqrt(np.diag(products))
    return np.arctanh(0.999 * (products / np.outer(norms, norms))[np.triu_indices(3, 1)])
