"""The map that the analyst sees: what the engines make of each side of a seam, and what each cell adds to that."""

from collections.abc import Callable

import numpy as np
import torch
from scipy import ndimage
from scipy.special import expit

from ganscope.engines.areas.mapping import MapViews, box_around, mapper_on
from ganscope.engines.finding import AreaMap
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Box
from ganscope.engines.regions.texture import area

_EDGE_CELLS = 0.7


def colour_map(picture: Picture, weigh_part: Callable[[Box], float | None]) -> AreaMap:
    """`weigh_part` judges a part as a picture of its own, so a real area that was pasted in counts as real."""
    standard, mapper = picture.standard(), mapper_on(torch.device("cpu"))
    maps = next(mapper.maps([MapViews.of(standard)]))
    grid_before, foreign = standard.orientation.grid_before, mapper.foreign_cells(maps.foreign)

    def judged(box: Box) -> float | None:
        return weigh_part(standard.orientation.box_before(box, standard.size))

    whole = (0, 0, *standard.size)
    if not (box := box_around(foreign, standard.size)):
        return AreaMap(grid_before(_scores(maps.generated, judged(whole) or 0)))
    rest = judged(_largest_beside(box, standard.size))
    rest = (judged(whole) or 0) if rest is None else rest
    inside = ndimage.gaussian_filter(foreign.astype(float), _EDGE_CELLS, mode="nearest")
    scores = _scores(maps.generated, inside * (judged(box) or 0) + (1 - inside) * rest)
    outlined = mapper.search(maps.foreign, standard.size).foreign_area
    return AreaMap(grid_before(scores), outlined and standard.orientation.box_before(outlined, standard.size))


def _scores(cells: np.ndarray, parts: np.ndarray | float) -> np.ndarray:
    """Both read the same pixels, so their evidence is averaged and not added."""
    return expit((cells + parts) / 2)


def _largest_beside(box: Box, size: tuple[int, int]) -> Box:
    (left, top, right, bottom), (width, height) = box, size
    strips = ((0, 0, left, height), (right, 0, width, height), (0, 0, width, top), (0, bottom, width, height))
    return max(strips, key=area)
