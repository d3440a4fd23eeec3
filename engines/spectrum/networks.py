"""The spectrum networks. Each maps a `TileBatch` to one logit a tile and branch; a tile's logit is their sum."""

import torch
from torch import Tensor, nn

from ganscope.engines.convolutions import Stack, layer
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.transform import TileBatch, band_mask, log_spectrum


def build_network(design: NetworkDesign) -> nn.Module:
    network = CompactNetwork(design) if design.architecture == "compact" else PaperNetwork(design)
    return network.to(memory_format=torch.channels_last)


class CompactNetwork(nn.Module):
    def __init__(self, design: NetworkDesign) -> None:
        super().__init__()
        self.branches = nn.ModuleList()
        if design.input != "pixels":
            self.branches.append(SpectrumBranch(design))
        if design.input != "spectrum":
            self.branches.append(ResidualBranch())

    def forward(self, batch: TileBatch) -> Tensor:
        return torch.cat([branch(batch) for branch in self.branches], dim=1)


class SpectrumBranch(nn.Module):
    """Reads the residual's log spectrum. Nothing is pooled globally, because where a peak lies is the evidence."""

    mask: Tensor

    def __init__(self, design: NetworkDesign) -> None:
        super().__init__()
        self.register_buffer("mask", band_mask(design.tile, design.band)[:, : design.tile // 2 + 1], persistent=False)
        self.fine = Stack(*layer(3, 16, 2), *layer(16, 16, 2), *layer(16, 32, 2))
        self.coarse = Stack(*layer(32 + 3, 48, 1), *layer(48, 32, 2))
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(32 * 8 * 5, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, batch: TileBatch) -> Tensor:
        spectrum = (batch.power + 1e-4).log_().add_(3).mul_(self.mask / 3)
        # Three halvings leave one cell for each sixteenth, so the bins where peaks fall can join in unblurred.
        return self.head(self.coarse(torch.cat([self.fine(spectrum), spectrum[..., ::8, ::8]], dim=1)))


class ResidualBranch(nn.Module):
    """Reads the residual's pixels, which keep the phase that the spectrum drops."""

    def __init__(self) -> None:
        super().__init__()
        self.features = Stack(
            *layer(3, 32, 2, kernel=4), *layer(32, 32, 2), *layer(32, 32, 1), *layer(32, 64, 2),
            *layer(64, 64, 2), *layer(64, 96, 1),
        )  # fmt: skip
        self.head = nn.Sequential(nn.Linear(96, 48), nn.ReLU(), nn.Linear(48, 1))

    def forward(self, batch: TileBatch) -> Tensor:
        return self.head(self.features(batch.residual).mean(dim=(2, 3)))


class PaperNetwork(nn.Module):
    """ResNet-34 or DenseNet-121 on the paper's log spectrum, or on plain pixels."""

    mask: Tensor

    def __init__(self, design: NetworkDesign) -> None:
        import torchvision  # A second to import, which scans with the compact network need not pay.

        super().__init__()
        self.reads_pixels = design.input == "pixels"
        self.register_buffer("mask", torch.fft.fftshift(band_mask(design.tile, design.band)), persistent=False)
        self.body = torchvision.models.get_model(design.architecture, num_classes=1)

    def forward(self, batch: TileBatch) -> Tensor:
        return self.body(batch.pixels / 127.5 - 1 if self.reads_pixels else log_spectrum(batch.pixels) * self.mask)
