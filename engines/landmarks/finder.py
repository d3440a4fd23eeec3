"""A tiny network that points out where faces may be, so that HOG need not search the whole picture."""

import math
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from PIL import Image
from torch import Tensor, nn

from ganscope.engines.convolutions import Stack, for_inference, layer
from ganscope.engines.devices import load_weights, to_device
from ganscope.engines.media.orientation import AS_IT_IS, Orientation
from ganscope.engines.media.picture import Picture
from ganscope.resources import RESOURCES

WEIGHTS = RESOURCES / "models" / "face-finder.safetensors"
STRIDE = 8
# The network knows faces of one octave around this width, and sees the picture at every halving.
FACE = 25
BLANK = 110
_MOST_PIXELS = 800_000
_LEAST_REDUCTION = 4
_LEAST_LEVEL = 10
_LEAST_LOGIT = -3.0
_MOST_CUT = 1.3


class Place(NamedTuple):
    """A face's square box, in the picture's pixels."""

    x: float
    y: float
    width: float

    def overlaps(self, other: "Place") -> bool:
        return math.hypot(self.x - other.x, self.y - other.y) < 0.45 * max(self.width, other.width)


class FinderNetwork(nn.Module):
    """For each cell of `STRIDE` px: a logit, the face's offset in cells, and its width in octaves above `FACE`."""

    def __init__(self) -> None:
        super().__init__()
        self.features = Stack(
            *layer(1, 16, 2), *layer(16, 32, 2), *layer(32, 32, 2), *layer(32, 32, 1), *layer(32, 32, 1)
        )
        self.head = nn.Linear(32, 4)

    def forward(self, grey: Tensor) -> Tensor:
        # In logarithms a face in shadow has the contrast of one in the sun.
        return self.head(self.features((grey[:, None] + 16.0).log_().sub_(math.log(BLANK + 16))).permute(0, 2, 3, 1))


class FaceFinder:
    def __init__(self, device: torch.device) -> None:
        network = FinderNetwork()
        load_weights(network, safetensors.numpy.load_file(WEIGHTS))
        self._network, self._device = for_inference(network, device), device

    @torch.inference_mode()
    def places(self, picture: Picture, turn: Orientation = AS_IT_IS) -> list[tuple[float, Place]]:
        """Of faces that are upright after `turn`, with their logits, likeliest first. A face may come several times."""
        reduction = _first_reduction(picture)
        grey = turn.apply(picture.reduced(reduction).convert("L"))
        sheet, levels = _pyramid(grey)
        cells = self._network(to_device(sheet[None], self._device))[0].cpu().numpy()
        found = []
        for row, column in np.argwhere(cells[..., 0] > _LEAST_LOGIT).tolist():
            logit, right, down, octaves = cells[row, column].tolist()
            if logit < cells[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2, 0].max():
                continue
            x, y = (column + right) * STRIDE, (row + down) * STRIDE
            for halvings, (left, top, width, height) in enumerate(levels):
                if left <= x <= left + width and top <= y <= top + height:
                    centre = turn.points_before(np.array([x - left, y - top]) * 2**halvings, grey.size) * reduction
                    found.append((logit, Place(centre[0], centre[1], FACE * 2**octaves * (reduction << halvings))))
        # Any wider, and it is the picture's outline on the blank sheet that looks like a head.
        return [
            (logit, place)
            for logit, place in sorted(found, reverse=True)
            if place.width <= _MOST_CUT * min(picture.size)
        ]


def smallest_face(picture: Picture) -> int:
    """The width in pixels below which faces may go unseen."""
    return 20 * _first_reduction(picture)


def _first_reduction(picture: Picture) -> int:
    reduction = _LEAST_REDUCTION
    while math.prod(picture.size) > _MOST_PIXELS * reduction**2:
        reduction *= 2
    return reduction


def _pyramid(grey: Image.Image) -> tuple[np.ndarray, list[tuple[int, int, int, int]]]:
    """Every halving on one sheet, the smaller ones down the first one's right, and where each lies."""
    levels, left, top = [(STRIDE, STRIDE, grey)], grey.width + 2 * STRIDE, STRIDE
    while min(grey.size) >= 2 * _LEAST_LEVEL:
        grey = grey.reduce(2)
        levels.append((left, top, grey))
        top += grey.height + STRIDE
    far = np.max([(x + level.width, y + level.height) for x, y, level in levels], axis=0)
    # Each new shape costs oneDNN a compilation, so sheets come in few sizes.
    sheet = Image.new("L", tuple((far // 32 * 32 + 32).tolist()), BLANK)
    for x, y, level in levels:
        sheet.paste(level, (x, y))
    return np.asarray(sheet), [(x, y, *level.size) for x, y, level in levels]
