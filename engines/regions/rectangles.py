"""Rectangles that straight edges enclose, and that hold one photo."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ganscope.engines.record import Box
from ganscope.engines.regions.edges import Marks, Scanlines, running_totals
from ganscope.engines.regions.texture import Texture, area, shared_area

SMALLEST_SIDE = 96
LEAST_PHOTO_SHARE = 0.25
_LINE_PIXELS = 56
_MOST_LINES = 48
_MOST_CANDIDATES = 2000
_WEAKEST_SIDE = 0.3
_WEAKEST_OUTLINE = 0.6


class Rectangle(NamedTuple):
    """`sharpness` is the share of its softest side that is a clean cut."""

    box: Box
    sharpness: float


class _Lines:
    """The lines of one direction, with the picture's own two sides, and each pair of them that could bound a photo."""

    def __init__(self, scanlines: Scanlines) -> None:
        self._scanlines = scanlines
        self.at = np.array([0, *scanlines.lines(scanlines.edges, _LINE_PIXELS, _MOST_LINES), scanlines.length])
        self.first, self.last = np.nonzero(self.at[None, :] - self.at[:, None] >= SMALLEST_SIDE)

    def shares(self, marks: Marks, across: "_Lines") -> NDArray[np.float64]:
        """For each pair of the lines `across` and each of these lines, how much of it is marked between the two."""
        totals = running_totals(marks)
        samples = np.rint(across.at / self._scanlines.spacing).astype(int)
        start, stop = samples[across.first], samples[across.last]
        shares = (totals[stop] - totals[start]) / np.maximum(stop - start, 1)[:, None]
        shares[:, [0, -1]] = 1
        return shares


class _Sides:
    """Indexed by a pair of lines across and a pair of these: what the two sides that these make are like."""

    def __init__(self, scanlines: Scanlines, lines: _Lines, across: _Lines, grounds: list[int]) -> None:
        self._lines = lines
        edges = scanlines.edges[:, lines.at]
        self.edge, self.cut = lines.shares(edges, across), lines.shares(scanlines.cuts[:, lines.at], across)
        rim = lines.shares(scanlines.rims(lines.at, grounds), across)
        throughout = (edges.mean(axis=0) >= 0.65) & (self.edge >= 0.5)
        seen = self.edge >= _WEAKEST_SIDE
        # A line right across a rectangle parts two pictures, or a picture from its frame or caption.
        seams = np.cumsum((self.cut >= 0.65) | (rim >= 0.6) | throughout, axis=1, dtype=np.int8)
        undivided = seams[:, lines.last - 1] == seams[:, lines.first]
        self.possible = seen[:, lines.first] & seen[:, lines.last] & undivided

    def of(self, shares: NDArray[np.float64], across: NDArray[np.intp], pair: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.stack([shares[across, self._lines.first[pair]], shares[across, self._lines.last[pair]]])


def find_rectangles(rows: Scanlines, columns: Scanlines, texture: Texture) -> list[Rectangle]:
    xs, ys = _Lines(rows), _Lines(columns)
    upright, level = _Sides(rows, xs, ys, texture.grounds), _Sides(columns, ys, xs, texture.grounds)
    y_pair, x_pair = np.nonzero(upright.possible & level.possible.T)
    edge = np.concatenate([upright.of(upright.edge, y_pair, x_pair), level.of(level.edge, x_pair, y_pair)])
    cut = np.concatenate([upright.of(upright.cut, y_pair, x_pair), level.of(level.cut, x_pair, y_pair)])
    boxes = np.stack([xs.at[xs.first[x_pair]], ys.at[ys.first[y_pair]], xs.at[xs.last[x_pair]], ys.at[ys.last[y_pair]]])
    on_rim = np.stack([boxes[0] == 0, boxes[2] == rows.length, boxes[1] == 0, boxes[3] == columns.length])
    drawn_sides = (~on_rim).sum(axis=0)
    outline = np.where(on_rim, 0, edge).sum(axis=0) / np.maximum(drawn_sides, 1)
    ranked = []
    for number in np.argsort(-outline, kind="stable")[:_MOST_CANDIDATES]:
        if outline[number] < _WEAKEST_OUTLINE:
            break
        left, top, right, bottom = boxes[:, number].tolist()
        box = (left, top, right, bottom)
        if (photo := texture.photo_share(box)) >= LEAST_PHOTO_SHARE:
            merit = outline[number] + edge[:, number].min() / 2 + photo + np.log(area(box)) / 10
            ranked.append((merit, Rectangle(box, float(cut[:, number].min()))))
    kept: list[Rectangle] = []
    for _, candidate in sorted(ranked, reverse=True):
        if not any(_clash(candidate.box, other.box) for other in kept):
            kept.append(candidate)
    return kept


def _clash(one: Box, other: Box) -> bool:
    """A profile picture may lie over the rim of a banner."""
    smaller, larger = sorted((area(one), area(other)))
    shared = shared_area(one, other)
    return shared > 0.75 * smaller or shared > 0.2 * larger
