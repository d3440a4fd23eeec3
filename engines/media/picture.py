"""A decoded picture, with the derived views that several engines share."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ganscope.engines.media.compression import measure_quality
from ganscope.engines.media.tiles import Tiles, cut_tiles
from ganscope.engines.record import Quality

Pixels = NDArray[np.uint8]
TILE = 128
MAX_TILES = 12


class Picture:
    """Upright 8-bit RGB pixels and nothing else, so that no engine can see a file's name, format or metadata."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._reduced = {1: image}

    @cached_property
    def tiles(self) -> Tiles:
        return cut_tiles(self.image, TILE, MAX_TILES)

    @cached_property
    def quality(self) -> Quality:
        return measure_quality(self.tiles.pixels, min(self.image.size))

    def reduced(self, factor: float) -> Image.Image:
        """Shrunk by `halving(factor)`: a mean of squares, which is many times faster than resampling."""
        factor = halving(factor)
        if factor not in self._reduced:
            self._reduced[factor] = self.image.reduce(factor) if factor <= 4 else self.reduced(factor / 2).reduce(2)
        return self._reduced[factor]


def halving(factor: float) -> int:
    """The largest power of two up to `factor`, and at least 1."""
    return 1 << max(int(factor), 1).bit_length() - 1


def scaled(image: Image.Image, factor: float) -> Image.Image:
    size = (max(1, round(image.width * factor)), max(1, round(image.height * factor)))
    return image if size == image.size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2.0)
