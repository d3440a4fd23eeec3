"""Straight edges along the axes, found to the pixel on a sample of a picture's rows or columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Levels = NDArray[np.int16]
Marks = NDArray[np.bool_]
_LEAST_STEP = 5
_REACH = 4
_SHORTEST_RUN = 7
_UNBROKEN = 0.85
_GROUND_TOLERANCE = 7


@dataclass(frozen=True)
class Scanlines:
    """The brightness along evenly spaced rows, or columns. Position p is the boundary between pixels p - 1 and p."""

    levels: Levels
    spacing: float

    @classmethod
    def rows(cls, image: Image.Image, count: int) -> "Scanlines":
        count = min(count, image.height)
        sampled = image.resize((image.width, count), Image.Resampling.NEAREST).convert("L")
        return cls(np.asarray(sampled, np.int16), image.height / count)

    @classmethod
    def columns(cls, image: Image.Image, count: int) -> "Scanlines":
        count = min(count, image.width)
        sampled = image.resize((count, image.height), Image.Resampling.NEAREST).convert("L")
        return cls(np.asarray(sampled.transpose(Image.Transpose.TRANSPOSE), np.int16), image.width / count)

    @property
    def length(self) -> int:
        return int(self.levels.shape[1])

    @cached_property
    def _padded_steps(self) -> Levels:
        steps = np.zeros((len(self.levels), self.length + 1 + 2 * _REACH), np.int16)
        steps[:, _REACH + 1 : -_REACH - 1] = np.abs(np.diff(self.levels))
        return steps

    def _steps(self, offset: int = 0) -> Levels:
        return self._padded_steps[:, _REACH + offset : _REACH + offset + self.length + 1]

    @cached_property
    def _beside(self) -> Levels:
        return np.maximum(self._steps(-1), self._steps(1))

    @cached_property
    def edges(self) -> Marks:
        """Steps that stand out from at least one side, and are not the ripple of a greater one."""
        step = self._steps()
        before = np.maximum(np.maximum(self._steps(-2), self._steps(-3)), self._steps(-4))
        after = np.maximum(np.maximum(self._steps(2), self._steps(3)), self._steps(4))
        stands_out = step >= np.maximum(2 * np.minimum(before, after), _LEAST_STEP)
        return stands_out & (3 * step >= 2 * self._beside) & (4 * step >= np.maximum(before, after))

    @cached_property
    def cuts(self) -> Marks:
        """Steps of one pixel's width. A lens spreads an edge over more."""
        return self._steps() >= np.maximum(2 * self._beside, _LEAST_STEP)

    def rims(self, at: NDArray[np.intp], grounds: list[int]) -> Marks:
        """At these positions, the edges that have a page's ground on one side."""
        beside = self.levels[:, np.clip(at[:, None, None] + [[-3, -2], [1, 2]], 0, self.length - 1)]
        on_ground = np.zeros((len(self.levels), len(at)), bool)
        for ground in grounds:
            on_ground |= np.any(np.all(near_level(beside, ground), axis=3), axis=2)
        return on_ground & self.edges[:, at]

    def lines(self, marks: Marks, least_pixels: int, most: int) -> NDArray[np.intp]:
        """The positions, in order, at which marks run across the scanlines for that long. The longest are kept."""
        window = max(round(least_pixels / self.spacing), _SHORTEST_RUN)
        busy = np.flatnonzero(marks.sum(axis=0, dtype=np.int16) >= _UNBROKEN * window)
        totals = running_totals(marks[:, busy])
        lengths = (totals[window:] - totals[:-window] >= _UNBROKEN * window).sum(axis=0)
        longest = np.argsort(-lengths, kind="stable")[:most]
        return np.sort(busy[longest[lengths[longest] > 0]])

    def flat_share(self) -> float:
        """How much of the picture lies in long runs of its one most common flat level."""
        run = 32
        runs = self.levels[:, : self.length // run * run].reshape(-1, run)
        suspects = runs[runs[:, 0] == runs[:, -1]]
        flat = suspects[np.ptp(suspects, axis=1) <= 1, 0]
        return float(np.bincount(flat, minlength=1).max() / max(len(runs), 1))


def near_level(levels: NDArray[np.integer], level: int) -> Marks:
    """Within what JPEG does to a flat ground beside an edge."""
    return (levels >= max(level - _GROUND_TOLERANCE, 0)) & (levels <= min(level + _GROUND_TOLERANCE, 255))


def running_totals(marks: Marks) -> NDArray[np.int32]:
    """Row i holds the count of marks above row i."""
    totals = np.zeros((len(marks) + 1, marks.shape[1]), np.int32)
    np.cumsum(marks, axis=0, out=totals[1:])
    return totals
