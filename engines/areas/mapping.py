"""Where a picture looks generated, and where it differs from the rest as an edited area does.

The second can keep a picture from being cleared, and never accuses one: real areas are pasted too.
"""

from collections.abc import Iterator, Sequence
from functools import cache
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
from ganscope.engines.finding import Finding
from ganscope.engines.heads import Head
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model, unprefixed
from ganscope.engines.record import Box, RegionKind

_SMOOTHING_CELLS, _FALL_TO_THE_EDGE = 1.2, 0.7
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
            logits = self._logits(batch[start : start + _VIEWS_AT_ONCE])
            yield from map(Maps._make, ndimage.gaussian_filter(logits, _SMOOTHING_CELLS, mode="nearest", axes=(2, 3)))

    def foreign_cells(self, foreign: np.ndarray) -> np.ndarray:
        """Those of the area that stands out most, if any stands out."""
        if (peak := foreign.max()) < self._arrays["stands_out_from"]:
            return np.zeros(foreign.shape, bool)
        areas, _ = ndimage.label(foreign >= peak - max(1, _FALL_TO_THE_EDGE * peak))
        return areas == areas.flat[foreign.argmax()]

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
            Finding("All of it was searched.", foreign_area=box_around(mapper.foreign_cells(maps.foreign), views.size))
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
