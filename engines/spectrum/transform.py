"""The one preprocessing that training and scanning share, batched on any device."""

from functools import cache, cached_property

import torch
from torch import Tensor

from ganscope.engines.spectrum.design import Band
from ganscope.engines.spectrum.residual import LUMA_CHROMA, neighbour_difference, squash


class TileBatch:
    """8-bit tiles (tile, row, column, channel) and the views of them that networks read, each computed once."""

    def __init__(self, tiles: Tensor) -> None:
        self.tiles = tiles

    @cached_property
    def pixels(self) -> Tensor:
        return self.tiles.permute(0, 3, 1, 2).float()

    @cached_property
    def residual(self) -> Tensor:
        # Differences commute with the mixing of colours, and in integers they are exact and cheaper.
        planes = self.tiles.permute(3, 0, 1, 2).to(torch.int16, memory_format=torch.contiguous_format)
        with torch.autocast(self.tiles.device.type, enabled=False):
            mixed = _colour_matrix(self.tiles.device) @ neighbour_difference(planes).float().flatten(1)
        return squash(mixed).view(planes.shape).transpose(0, 1)

    @cached_property
    def power(self) -> Tensor:
        """The residual's power spectrum, not centred, without the half that symmetry repeats."""
        spectrum = torch.fft.rfft2(self.residual, norm="ortho")
        return (spectrum * spectrum.conj()).real.contiguous()


@cache
def _colour_matrix(device: torch.device) -> Tensor:
    return torch.tensor(LUMA_CHROMA, device=device)


def log_spectrum(pixels: Tensor) -> Tensor:
    """The paper's input: each channel's centred log magnitude, clipped to its 5th and 95th percentiles, in [-1, 1]."""
    magnitude = torch.log(torch.fft.fft2(pixels / 255).abs() + 1e-3)
    values = magnitude.flatten(-2)
    low, high = (
        values.kthvalue(max(1, round(share * values.shape[-1]))).values[..., None, None] for share in (0.05, 0.95)
    )
    scaled = ((magnitude - low) / (high - low).clamp_min(1e-6)).clamp(0, 1) * 2 - 1
    return torch.fft.fftshift(scaled, dim=(-2, -1))


def band_mask(size: int, band: Band) -> Tensor:
    """One of three rings of the (uncentred) spectrum that hold the same number of points."""
    frequency = torch.fft.fftfreq(size)
    radius = torch.hypot(frequency[:, None], frequency[None, :])
    if band == "all":
        return torch.ones_like(radius)
    third = torch.bucketize(radius, radius.flatten().quantile(torch.tensor([1 / 3, 2 / 3])))
    return (third == ("low", "middle", "high").index(band)).float()
