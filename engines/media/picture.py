"""A decoded picture, with the derived views that several engines share."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engines.media.compression import measure_quality
from engines.media.tiles import Tiles, cut_tiles
from engines.record import Quality

Pixels = NDArray[np.uint8]
TILE = 128
MAX_TILES = 24
SMALL_SIDE = 256


class Picture:
    """Upright 8-bit RGB pixels and nothing else, so that no engine can see a file's name, format or metadata."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image

    @cached_property
    def tiles(self) -> Tiles:
        return cut_tiles(self.image, TILE, MAX_TILES)

    @cached_property
    def quality(self) -> Quality:
        return measure_quality(self.tiles.pixels, min(self.image.size))

    @cached_property
    def small(self) -> Image.Image:
        """The picture with a shorter side of at most 256 px."""
        return scaled(self.image, min(1.0, SMALL_SIDE / min(self.image.size)))


def scaled(image: Image.Image, factor: float) -> Image.Image:
    size = (max(1, round(image.width * factor)), max(1, round(image.height * factor)))
    return image if size == image.size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2.0)
