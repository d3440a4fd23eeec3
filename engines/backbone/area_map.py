"""Where a picture looks generated, and where it differs from the rest as a pasted area does.

Both are shown. The second can keep a picture from being cleared, and never accuses one: real areas are pasted too.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import starmap
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from PIL import Image
from scipy import ndimage
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.weights import PATCH
from ganscope.engines.finding import AreaMap, Finding
from ganscope.engines.heads import Head
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.downloads import SMALL_BACKBONE
from ganscope.engines.models.file import Arrays, Model, unprefixed
from ganscope.engines.record import Box, RegionKind
from ganscope.resources import RESOURCES

WEIGHTS = RESOURCES / "models" / "area-map.safetensors"
GRID = 22
READING = Reading(SMALL_BACKBONE, 6, 8, side=GRID * PATCH)
_SMOOTHING_PATCHES = 1.2
# A view's features take 18 MB.
_VIEWS_AT_ONCE = 8


class Maps(NamedTuple):
    """Logits on a grid that spans the whole picture."""

    generated: np.ndarray
    foreign: np.ndarray


def map_view(picture: Picture) -> np.ndarray:
    """All of the picture, squeezed into a square, so that a tenth of any picture is as many patches."""
    side = READING.side
    reduced = picture.reduced(min(picture.size) / (1.5 * side))
    return np.asarray(reduced.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3.0))


def patch_features(backbone: Backbone, views: np.ndarray) -> Tensor:
    """For each view and patch: the hidden units around it, and how they differ from the whole picture's."""
    hidden = backbone.patches(views).float().view(len(views), GRID, GRID, -1).permute(0, 3, 1, 2)
    around = functional.avg_pool2d(hidden, 3, 1, 1, count_include_pad=False).permute(0, 2, 3, 1).flatten(1, 2)
    return torch.cat([around, around - around.mean(dim=1, keepdim=True)], dim=2)


class AreaMapper:
    def __init__(self, device: torch.device, arrays: Arrays | None = None) -> None:
        self._arrays = arrays or safetensors.numpy.load_file(WEIGHTS)
        self._backbone, self._head = Backbone(READING, device), Head(unprefixed("head.", self._arrays), device)

    def maps(self, views: Sequence[np.ndarray]) -> Iterator[Maps]:
        for start in range(0, len(views), _VIEWS_AT_ONCE):
            features = patch_features(self._backbone, np.stack(views[start : start + _VIEWS_AT_ONCE]))
            logits = self._head(features).mT.unflatten(2, (GRID, GRID)).cpu().numpy()
            yield from starmap(Maps, ndimage.gaussian_filter(logits, _SMOOTHING_PATCHES, mode="nearest", axes=(2, 3)))

    def foreign_area(self, foreign: np.ndarray, size: tuple[int, int]) -> Box | None:
        """The one that stands out most, in a picture of `size`."""
        if (peak := foreign.max()) < self._arrays["stands_out_from"]:
            return None
        areas, _ = ndimage.label(foreign >= peak - max(1, peak / 2))
        rows, columns = ndimage.find_objects(areas)[areas.flat[foreign.argmax()] - 1]
        left, right = (patch * size[0] // GRID for patch in (columns.start, columns.stop))
        top, bottom = (patch * size[1] // GRID for patch in (rows.start, rows.stop))
        return left, top, right, bottom


class AreaSearch:
    """The backbone's last look at a picture that is about to be cleared."""

    def __init__(self, device: torch.device) -> None:
        self._device = device

    @classmethod
    def load(cls, _: Model, device: torch.device) -> "AreaSearch":
        return cls(device)

    def prepare(self, picture: Picture, region: RegionKind | None) -> tuple[np.ndarray, tuple[int, int]]:
        return map_view(picture), picture.size

    def score(self, batch: Sequence[tuple[np.ndarray, tuple[int, int]]]) -> list[Finding]:
        mapper, (views, sizes) = _mapper(self._device), zip(*batch, strict=True)
        areas = (mapper.foreign_area(maps.foreign, size) for maps, size in zip(mapper.maps(views), sizes, strict=True))
        return [Finding("All of it was searched.", foreign_area=area) for area in areas]


def area_map(image: Image.Image) -> AreaMap:
    picture, mapper = Picture(image).standard(), _mapper(torch.device("cpu"))
    generated, foreign = map(picture.orientation.grid_before, next(mapper.maps([map_view(picture)])))
    return AreaMap(expit(generated), mapper.foreign_area(foreign, image.size))


@cache
def _mapper(device: torch.device) -> AreaMapper:
    return AreaMapper(device)
