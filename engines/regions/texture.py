"""Which small cells of a picture are flat, which look like print, and which like a photo."""

import math
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ganscope.engines.record import Box
from ganscope.engines.regions.edges import Marks, near_level

_CELL = 8
_MOST_SAMPLES = 700_000
_FLAT_RANGE = 3
_PRINT_RANGE = 24
_TEXT_RANGE = 60
_THICKEST_STROKE = 7
_MOST_GROUNDS = 3
_LEAST_GROUND = 0.02
_LEAST_DETAIL = 0.08
_MOST_TEXT = 0.15


class Texture:
    """`levels` is the brightness of every `step`-th pixel. Averaging would blur print into something like a photo."""

    def __init__(self, image: Image.Image) -> None:
        self.step = math.ceil(math.sqrt(image.width * image.height / _MOST_SAMPLES))
        self.cell_side = _CELL * self.step
        across, down = max(image.width // self.step, _CELL), max(image.height // self.step, _CELL)
        sampled = (0, 0, min(across * self.step, image.width), min(down * self.step, image.height))
        self.levels = np.asarray(image.resize((across, down), Image.Resampling.NEAREST, sampled).convert("L"))
        cells = _in_cells(self.levels)
        darkest, lightest = cells.min(axis=0), cells.max(axis=0)
        spread = lightest - darkest
        self.blank = spread <= 1
        self.grounds = _grounds(darkest[self.blank], spread.size)
        # For each level of the page and its panels, what stands on it that is thicker than a stroke.
        self.solids = [_without_strokes(~near_level(self.levels, level)) for level in self.grounds]
        self.page, self.text = np.zeros_like(self.blank), np.zeros_like(self.blank)
        for solid in self.solids:
            covered = _in_cells(solid).sum(axis=0, dtype=np.uint8)
            self.page |= covered <= len(cells) / 4
            self.text |= (spread >= _TEXT_RANGE) & ~ndimage.binary_dilation(covered > 0, np.ones((3, 3), bool))
        # On any other ground, print is a strong ink over one level at either end of the cell's range.
        near = spread // 10
        ground = np.maximum((cells <= darkest + near).sum(axis=0), (cells >= lightest - near).sum(axis=0))
        self.print = (spread >= _PRINT_RANGE) & (self.page | (ground >= len(cells) / 2))
        self.photo = (spread > _FLAT_RANGE) & ~self.print & ~self.page
        self._detail = (spread >= _PRINT_RANGE) & ~self.page

    def within(self, box: Box) -> tuple[slice, slice]:
        """The cells that lie wholly inside the box."""
        left, top, right, bottom = box
        side = self.cell_side
        return slice(-(-top // side), bottom // side), slice(-(-left // side), right // side)

    def photo_share(self, box: Box) -> float:
        """Nothing for a blurred backdrop, which has no detail, or for a box that takes in a column of text."""
        cells = self.within(box)
        if (
            not self.photo[cells].size
            or self._detail[cells].mean() < _LEAST_DETAIL
            or self.text[cells].mean() > _MOST_TEXT
        ):
            return 0.0
        return float(self.photo[cells].mean())

    def outside(self, boxes: list[Box]) -> Marks:
        """The cells that touch none of the boxes."""
        free = np.ones_like(self.blank)
        side = self.cell_side
        for left, top, right, bottom in boxes:
            free[top // side : -(-bottom // side), left // side : -(-right // side)] = False
        return free


def _in_cells(values: NDArray[Any]) -> NDArray[Any]:
    """Indexed by the place in a cell, then the cell's row and column."""
    rows, columns = (side // _CELL for side in values.shape)
    grid = values[: rows * _CELL, : columns * _CELL].reshape(rows, _CELL, columns, _CELL)
    return grid.transpose(1, 3, 0, 2).reshape(_CELL * _CELL, rows, columns)


def _grounds(blank_levels: NDArray[np.uint8], cells: int) -> list[int]:
    counts = np.bincount(blank_levels, minlength=256)
    found: list[int] = []
    while len(found) < _MOST_GROUNDS and counts.max() >= _LEAST_GROUND * cells:
        found.append(level := int(counts.argmax()))
        counts[max(level - 3, 0) : level + 4] = 0
    return found


def _without_strokes(marks: Marks) -> Marks:
    """An opening by a square, which wipes out letters, rules and rings."""
    for combine in (np.logical_and, np.logical_or):
        height, width = marks.shape
        padded = np.pad(marks, _THICKEST_STROKE // 2, mode="edge")
        upright = reduce(combine, (padded[shift : shift + height] for shift in range(_THICKEST_STROKE)))
        marks = reduce(combine, (upright[:, shift : shift + width] for shift in range(_THICKEST_STROKE)))
    return marks


def area(box: Box) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def shared_area(one: Box, other: Box) -> int:
    return area((max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])))
