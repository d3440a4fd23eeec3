"""A small network on the noise of all of a picture. An edit that leaves no seam still leaves other noise."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ganscope.engines.media.picture import Picture
from ganscope.engines.spectrum.networks import ResidualBranch
from ganscope.engines.spectrum.transform import TileBatch

STRIDE, _CHANNELS = 16, 96
# Editors fill an area at a generator's resolution, so a larger picture is read at about that.
_MOST_PIXELS = 1.6e6


class NoiseNetwork(nn.Module):
    """`features` are the spectrum network's residual branch, from whose weights its training starts."""

    def __init__(self) -> None:
        super().__init__()
        self.features = ResidualBranch().features
        self.head = nn.Sequential(nn.Linear(2 * _CHANNELS, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, pixels: Tensor, grid: int) -> Tensor:
        """For 8-bit pictures (picture, row, column, channel), the logits of `Maps` in each of `grid` × `grid` cells."""
        planes = on_grid(self.features(TileBatch(pixels).residual), grid)
        return self.head(in_context(planes)).permute(0, 3, 1, 2)


def on_grid(planes: Tensor, grid: int) -> Tensor:
    """What `adaptive_avg_pool2d` gives. MPS has that only for sizes that the grid divides."""

    def averaging(length: int) -> Tensor:
        starts = grid * torch.arange(length, device=planes.device)
        cell_starts = length * torch.arange(grid, device=planes.device)[:, None]
        overlaps = (starts + grid > cell_starts) & (starts < cell_starts + length)
        return overlaps / overlaps.sum(dim=1, keepdim=True)

    return averaging(planes.shape[2]) @ planes @ averaging(planes.shape[3]).T


def in_context(planes: Tensor) -> Tensor:
    """By picture, row and column: the units around a cell, and how they differ from the whole picture's."""
    around = functional.avg_pool2d(planes, 3, 1, 1, count_include_pad=False).permute(0, 2, 3, 1)
    return torch.cat([around, around - around.mean(dim=(1, 2), keepdim=True)], dim=3)


def noise_view(picture: Picture) -> np.ndarray:
    """Halved as often as needed, since any other resampling would blur the noise."""
    return np.asarray(picture.reduced(2 * math.sqrt(math.prod(picture.size) / _MOST_PIXELS)))
