"""Where a picture looks generated, and where it differs from the rest as an edited area does.

The second can keep a picture from being cleared, and never accuses one: real areas are pasted too.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from scipy import ndimage

from ganscope.engines.areas import AREA_MAP
from ganscope.engines.areas.look import GRID, READING, look_features, look_view
from ganscope.engines.areas.noise import NoiseNetwork, noise_view
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.convolutions import for_inference
from ganscope.engines.devices import load_weights, to_device
from ganscope.engines.finding import Finding, Search
from ganscope.engines.heads import Head
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model, unprefixed
from ganscope.engines.record import Box, RegionKind

# For each of `Maps`. More smoothing of the second would hide small edits.
_SMOOTHING_CELLS = (1.2, 0.6)
_FALL_TO_THE_EDGE = 0.7
# A view's features take 18 MB.
_VIEWS_AT_ONCE = 8


class Maps(NamedTuple):
    """Logits on a grid that spans the whole picture."""

    generated: np.ndarray
    foreign: np.ndarray


class MapViews(NamedTuple):
    look: np.ndarray
    noise: np.ndarray
    size: tuple[int, int]

    @classmethod
    def of(cls, picture: Picture) -> "MapViews":
        return cls(look_view(picture), noise_view(picture), picture.size)


class AreaMapper:
    def __init__(self, device: torch.device, arrays: Arrays | None = None) -> None:
        self._arrays, self._device = arrays or safetensors.numpy.load_file(AREA_MAP), device
        self._backbone, self._head = Backbone(READING, device), Head(unprefixed("look.", self._arrays), device)
        load_weights(noise := NoiseNetwork(), unprefixed("noise.", self._arrays))
        self._noise = for_inference(noise, device)

    def maps(self, batch: Sequence[MapViews]) -> Iterator[Maps]:
        for start in range(0, len(batch), _VIEWS_AT_ONCE):
            for logits in self._logits(batch[start : start + _VIEWS_AT_ONCE]):
                yield Maps._make(map(partial(ndimage.gaussian_filter, mode="nearest"), logits, _SMOOTHING_CELLS))

    def foreign_cells(self, foreign: np.ndarray) -> np.ndarray:
        """Those of the area that differs most, if an edit cannot be ruled out."""
        if (peak := foreign.max()) < self._arrays["uneven_from"]:
            return np.zeros(foreign.shape, bool)
        areas, _ = ndimage.label(foreign >= peak - max(1, _FALL_TO_THE_EDGE * peak))
        return areas == areas.flat[foreign.argmax()]

    def search(self, foreign: np.ndarray, size: tuple[int, int]) -> Search:
        """An area is pointed out only where that tells edited photos from untouched ones."""
        box = box_around(self.foreign_cells(foreign), size)
        return Search(bool(box), box if foreign.max() >= self._arrays["stands_out_from"] else None)

    @torch.inference_mode()
    def _logits(self, batch: Sequence[MapViews]) -> np.ndarray:
        """The look and the noise are separate evidence, so their logits add up."""
        look = self._head(look_features(self._backbone, np.stack([views.look for views in batch])))
        noise = [self._noise(to_device(views.noise[None], self._device), GRID) for views in batch]
        return (look.permute(0, 3, 1, 2) + torch.cat(noise)).cpu().numpy()


class AreaSearch:
    """The backbone's last look at a picture that is about to be cleared."""

    def __init__(self, device: torch.device) -> None:
        self._device = device

    @classmethod
    def load(cls, _: Model, device: torch.device) -> "AreaSearch":
        return cls(device)

    def prepare(self, picture: Picture, region: RegionKind | None) -> MapViews:
        return MapViews.of(picture)

    def score(self, batch: Sequence[MapViews]) -> list[Finding]:
        mapper = mapper_on(self._device)
        return [
            Finding("All of it was searched.", search=mapper.search(maps.foreign, views.size))
            for maps, views in zip(mapper.maps(batch), batch, strict=True)
        ]


def box_around(cells: np.ndarray, size: tuple[int, int]) -> Box | None:
    """In a picture of `size`."""
    if not cells.any():
        return None
    ((rows, columns),) = ndimage.find_objects(cells.astype(int))
    left, right = (cell * size[0] // GRID for cell in (columns.start, columns.stop))
    top, bottom = (cell * size[1] // GRID for cell in (rows.start, rows.stop))
    return left, top, right, bottom


@cache
def mapper_on(device: torch.device) -> AreaMapper:
    return AreaMapper(device)
