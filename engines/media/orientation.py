"""The eight turns and mirror images of a picture, and a choice among them that depends on its pixels alone."""

from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image

from ganscope.engines.record import Box

_CELLS_A_HALF = 4
_Transpose = Image.Transpose


class Orientation(NamedTuple):
    """What is done to a picture, in this order."""

    swap_axes: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @property
    def mirrors(self) -> bool:
        return sum(self) % 2 == 1

    def size_of(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.swap_axes else size

    def apply(self, image: Image.Image) -> Image.Image:
        return image.transpose(_TRANSPOSES[self]) if any(self) else image

    def points_before(self, points: np.ndarray, size: tuple[float, float]) -> np.ndarray:
        """Where points of the turned picture, whose size is `size`, lay. Pixels' corners are on whole numbers."""
        unflipped = np.where([self.flip_x, self.flip_y], np.subtract(size, points), points)
        return unflipped[..., ::-1] if self.swap_axes else unflipped

    def grid_before(self, grid: np.ndarray) -> np.ndarray:
        unflipped = grid[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]
        return unflipped.T if self.swap_axes else unflipped

    def box_before(self, box: Box, size: tuple[int, int]) -> Box:
        left, top, right, bottom = box
        if self.flip_x:
            left, right = size[0] - right, size[0] - left
        if self.flip_y:
            top, bottom = size[1] - bottom, size[1] - top
        return (top, left, bottom, right) if self.swap_axes else (left, top, right, bottom)


AS_IT_IS = Orientation()
QUARTER_TURNS = (
    AS_IT_IS,
    Orientation(False, True, True),
    Orientation(True, True, False),
    Orientation(True, False, True),
)
_TRANSPOSES = {
    Orientation(False, True, False): _Transpose.FLIP_LEFT_RIGHT,
    Orientation(False, False, True): _Transpose.FLIP_TOP_BOTTOM,
    Orientation(False, True, True): _Transpose.ROTATE_180,
    Orientation(True, False, False): _Transpose.TRANSPOSE,
    Orientation(True, True, False): _Transpose.ROTATE_270,
    Orientation(True, False, True): _Transpose.ROTATE_90,
    Orientation(True, True, True): _Transpose.TRANSVERSE,
}
ORIENTATIONS = (AS_IT_IS, *_TRANSPOSES)


def standard_orientation(image: Image.Image) -> Orientation:
    """The one with the more symmetric axis across, and the brighter halves at the top and left: mostly, upright."""
    if min(image.size) < 2 * _CELLS_A_HALF:
        return AS_IT_IS
    cells = _cells(image)

    def preference(orientation: Orientation) -> tuple[int, int, int, bytes]:
        turned = cells.transpose(1, 0, 2) if orientation.swap_axes else cells
        turned = turned[:: -1 if orientation.flip_y else 1, :: -1 if orientation.flip_x else 1]
        asymmetry = np.abs(turned - turned[:, ::-1]).sum()
        return -asymmetry, turned[:_CELLS_A_HALF].sum(), turned[:, :_CELLS_A_HALF].sum(), turned.tobytes()

    return max(ORIENTATIONS, key=preference)


def _cells(image: Image.Image) -> np.ndarray:
    """Mean colours on an 8 × 8 grid. Spare pixels are left out of the middle, so a turn only reorders the cells."""
    steps = tuple(side // (2 * _CELLS_A_HALF) for side in image.size)
    width, height = (step * _CELLS_A_HALF for step in steps)
    quadrants = [
        np.asarray(image.reduce((steps[0], steps[1]), (left, top, left + width, top + height)), np.int32)
        for top, left in product((0, image.height - height), (0, image.width - width))
    ]
    return np.vstack([np.hstack(quadrants[:2]), np.hstack(quadrants[2:])])
