"""A decoded picture, with the derived views that several engines share."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ganscope.engines.media.compression import measure_quality
from ganscope.engines.media.orientation import AS_IT_IS, Orientation, standard_orientation
from ganscope.engines.media.tiles import Tiles, cut_tiles
from ganscope.engines.record import Box, Quality

Pixels = NDArray[np.uint8]
TILE = 128
MAX_TILES = 12


class Picture:
    """Upright 8-bit RGB pixels and nothing else, so that no engine can see a file's name, format or metadata."""

    orientation = AS_IT_IS

    def __init__(self, image: Image.Image) -> None:
        self._image = image
        self.size = image.size
        self._reduced: dict[int, Image.Image] = {}

    @property
    def image(self) -> Image.Image:
        return self._image

    @cached_property
    def tiles(self) -> Tiles:
        return cut_tiles(self, TILE, MAX_TILES)

    @cached_property
    def quality(self) -> Quality:
        return measure_quality(self.tiles.pixels, min(self.size))

    def standard(self) -> "Picture":
        """The same pixels for all eight turns and mirror images of this picture."""
        return self._standard

    @cached_property
    def _standard(self) -> "Picture":
        return _Turned(self._image, standard_orientation(self._image))

    def crop(self, box: Box) -> Image.Image:
        return self._image.crop(box)

    def reduced(self, factor: float) -> Image.Image:
        """Shrunk by `halving(factor)`: a mean of squares, which is many times faster than resampling."""
        factor = halving(factor)
        if factor not in self._reduced:
            self._reduced[factor] = self._reduce(factor) if factor <= 4 else self.reduced(factor / 2).reduce(2)
        return self._reduced[factor]

    def _reduce(self, factor: int) -> Image.Image:
        return self._image.reduce(factor) if factor > 1 else self._image


class _Turned(Picture):
    """Only what is asked for is turned, since turning a whole photo takes half as long as decoding it."""

    def __init__(self, image: Image.Image, orientation: Orientation) -> None:
        super().__init__(image)
        self.orientation = orientation
        self.size = orientation.size_of(image.size)

    @property
    def image(self) -> Image.Image:
        return self.reduced(1)

    def crop(self, box: Box) -> Image.Image:
        return self.orientation.apply(self._image.crop(self.orientation.box_before(box, self.size)))

    def _reduce(self, factor: int) -> Image.Image:
        if factor == 1:
            return self.orientation.apply(self._image)
        # Whole squares only, counted from this picture's own corner, or the result would depend on the turn.
        width, height = (max(side // factor * factor, min(side, factor)) for side in self.size)
        box = self.orientation.box_before((0, 0, width, height), self.size)
        return self.orientation.apply(self._image.reduce(factor, box))


def halving(factor: float) -> int:
    """The largest power of two up to `factor`, and at least 1."""
    return 1 << max(int(factor), 1).bit_length() - 1


def scaled(image: Image.Image, factor: float) -> Image.Image:
    size = (max(1, round(image.width * factor)), max(1, round(image.height * factor)))
    return image if size == image.size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2.0)
