"""Patches that stand on a flat page, and the round pictures among them."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ganscope.engines.record import Box
from ganscope.engines.regions.rectangles import SMALLEST_SIDE
from ganscope.engines.regions.texture import Texture, area

Points = NDArray[np.float64]
_MOST_PATCHES = 40
_TRIALS = 200
_SECTOR_SAMPLES = 3
_LEAST_ARC = 0.3
_SHORTEST_ARC_PIXELS = 200
_OFF_CIRCLE = 0.8


class Patch(NamedTuple):
    """`circle` is the box of the circle that `arc`, a share of a full turn, of the patch's outline follows."""

    box: Box
    circle: Box | None
    arc: float


def find_patches(texture: Texture) -> Iterator[Patch]:
    step = texture.step
    for solid in texture.solids:
        labels, _ = ndimage.label(solid)
        found = []
        for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
            box = (columns.start * step, rows.start * step, columns.stop * step, rows.stop * step)
            if min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_SIDE and texture.photo[texture.within(box)].any():
                found.append((area(box), box, label, (rows, columns)))
        for _, box, label, (rows, columns) in heapq.nlargest(_MOST_PATCHES, found):
            outline = _outline(labels[rows, columns] == label) + np.array([columns.start, rows.start])
            yield Patch(box, *_circle_on(outline, texture))


def _outline(marks: NDArray[np.bool_]) -> Points:
    """The outermost points of each row and column, as x and y."""
    height, width = marks.shape
    xs, ys = np.arange(width) + 0.5, np.arange(height) + 0.5
    sides = [
        (marks.argmax(axis=1), ys),
        (width - marks[:, ::-1].argmax(axis=1), ys),
        (xs, marks.argmax(axis=0)),
        (xs, height - marks[::-1].argmax(axis=0)),
    ]
    return np.concatenate([np.stack(side, axis=1) for side in sides])


def _circle_on(outline: Points, texture: Texture) -> tuple[Box | None, float]:
    """Circles through random triples of points are tried, since a banner or a badge may hide part of the rim."""
    height, width = texture.levels.shape
    random = np.random.default_rng(0)
    # Two points of each triple lie near the first, so that a small circle on a large patch is met.
    firsts = outline[random.integers(len(outline), size=_TRIALS)]
    nearest = np.argsort(np.abs(outline[None, ::3] - firsts[:, None]).sum(axis=2), axis=1)
    reach = np.exp(random.uniform(np.log(min(30, nearest.shape[1])), np.log(nearest.shape[1]), (_TRIALS, 1)))
    others = np.take_along_axis(nearest, (random.uniform(0.2, 1, (_TRIALS, 2)) * reach).astype(int), axis=1)
    centres, radii = _fit(np.concatenate([firsts[:, None], outline[::3][others]], axis=1))
    fits = (radii * texture.step >= SMALLEST_SIDE / 2) & (radii <= min(width, height) / 2 + 2)
    if not fits.any():
        return None, 0.0
    centres, radii = centres[fits], radii[fits]
    near = np.abs(np.linalg.norm(outline[None] - centres[:, None], axis=2) - radii[:, None]) <= _OFF_CIRCLE
    on_rim = near[(near.sum(axis=1) / radii).argmax()]
    for _ in range(3):
        (centre,), (radius,) = _fit(outline[None, on_rim])
        on_rim = np.abs(np.linalg.norm(outline - centre, axis=1) - radius) <= _OFF_CIRCLE
    arc = _arc(outline[on_rim] - centre, radius)
    corners = np.concatenate([centre - radius, centre + radius])
    inside = corners.clip(0, [width, height] * 2)
    too_short = arc < _LEAST_ARC or arc * math.tau * radius * texture.step < _SHORTEST_ARC_PIXELS
    if too_short or np.abs(corners - inside).max() > 2:
        return None, 0.0
    left, top, right, bottom = np.rint(inside * texture.step).astype(int).tolist()
    return (left, top, right, bottom), arc


def _arc(points: Points, radius: float) -> float:
    """Only the slanting half of a circle counts, since the sides of a square follow the rest closely too."""
    slanting = points[np.abs(points).min(axis=1) >= radius * math.sin(math.pi / 8)]
    sectors = math.tau * radius / _SECTOR_SAMPLES
    met = np.unique(np.floor(np.arctan2(slanting[:, 1], slanting[:, 0]) / math.tau * sectors))
    return 2 * len(met) / sectors


def _fit(sets: Points) -> tuple[Points, Points]:
    """The centre and radius of the least-squares circle through each set of points."""
    terms = np.concatenate([2 * sets, np.ones((*sets.shape[:2], 1))], axis=2)
    solved = (np.linalg.pinv(terms) @ (sets**2).sum(axis=2, keepdims=True))[:, :, 0]
    centres = solved[:, :2]
    return centres, np.sqrt(np.maximum(solved[:, 2] + (centres**2).sum(axis=1), 0))
