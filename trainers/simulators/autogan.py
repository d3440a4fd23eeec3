"""AutoGAN's networks: CycleGAN's generator and PatchGAN discriminator, with a choice of up-samplers."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ganscope.engines.devices import to_device
from ganscope.trainers.presets import SimulatorDesign, Upsampler


class Generator(nn.Module):
    def __init__(self, design: SimulatorDesign) -> None:
        super().__init__()
        self.design = design
        norm = _norm(design)
        widths = [design.filters * 2 ** min(level, 2) for level in range(design.depth + 1)]
        self.stem = nn.Sequential(_convolution(3, widths[0], design.outer_kernel), norm(widths[0]), nn.ReLU())
        self.downs = nn.ModuleList(
            nn.Sequential(nn.Conv2d(widths[level], widths[level + 1], 3, 2, 1), norm(widths[level + 1]), nn.ReLU())
            for level in range(design.depth)
        )
        self.blocks = nn.Sequential(*(_ResidualBlock(widths[-1], norm) for _ in range(design.blocks)))
        self.ups = nn.ModuleList(
            nn.Sequential(
                *_upsampler(design.upsampler, widths[level + 1], widths[level], design.kernel),
                norm(widths[level]),
                nn.ReLU(),
            )
            for level in reversed(range(design.depth))
        )
        self.to_rgb = nn.Sequential(_convolution(widths[0], 3, design.outer_kernel), nn.Tanh())

    def forward(self, images: Tensor) -> Tensor:
        levels = [self.stem(images)]
        for down in self.downs:
            levels.append(down(levels[-1]))
        features = self.blocks(levels.pop())
        for up in self.ups:
            features = up(features)
            skipped = levels.pop()
            # A photo does not fit through a small, deep bottleneck, so levels below the paper's two get a U-Net's skips.
            if len(levels) >= 2:
                features = features + skipped
        return self.to_rgb(features)


def build_discriminator(design: SimulatorDesign, layers: int) -> nn.Module:
    """Three layers give the paper's 70 px PatchGAN."""
    filters = design.filters
    stack: list[nn.Module] = [nn.Conv2d(3, filters, 4, 2, 1), nn.LeakyReLU(0.2)]
    for layer in range(layers):
        width = filters * 2**layer
        stack += [
            nn.Conv2d(width, 2 * width, 4, 2 if layer < layers - 1 else 1, 1),
            _norm(design)(2 * width),
            nn.LeakyReLU(0.2),
        ]
    return nn.Sequential(*stack, nn.Conv2d(filters * 2**layers, 1, 4, 1, 1))


def to_signed(pixels: np.ndarray, device: torch.device) -> Tensor:
    return to_device(pixels, device).permute(0, 3, 1, 2).float() / 127.5 - 1


def to_pixels(images: Tensor) -> np.ndarray:
    return ((images.detach().float() + 1) * 127.5).round().clamp(0, 255).byte().permute(0, 2, 3, 1).cpu().numpy()


@torch.no_grad()
def reconstruct(generator: Generator, images: Tensor) -> Tensor:
    """The images' fine detail as the generator redraws it, on their own tones.

    A briefly trained generator shifts colours, and a detector would learn that in place of the artifacts.
    """
    height, width = images.shape[-2:]
    multiple = 2**generator.design.depth
    padded = functional.pad(images, (0, -width % multiple, 0, -height % multiple), "replicate")
    change = generator.eval()(padded)[..., :height, :width].float() - images
    coarse = functional.interpolate(change, scale_factor=1 / 8, mode="bilinear", antialias=True)
    return images + change - functional.interpolate(coarse, (height, width), mode="bicubic")


class _ResidualBlock(nn.Module):
    def __init__(self, width: int, norm: Callable[[int], nn.Module]) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _convolution(width, width, 3), norm(width), nn.ReLU(), _convolution(width, width, 3), norm(width)
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


class _Blur(nn.Module):
    """StyleGAN2's [1, 3, 3, 1] low-pass filter."""

    taps: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        line = torch.tensor([1.0, 3.0, 3.0, 1.0]) / 8
        self.register_buffer("taps", torch.outer(line, line).repeat(width, 1, 1, 1), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        return functional.conv2d(features, self.taps, padding=1, groups=len(self.taps))


def _upsampler(kind: Upsampler, inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    if kind == "transposed":
        return [nn.ConvTranspose2d(inputs, outputs, kernel, 2, 1, output_padding=kernel % 2)]
    if kind == "pixel-shuffle":
        return [_convolution(inputs, 4 * outputs, 3), nn.PixelShuffle(2)]
    if kind == "filtered":
        return [nn.ConvTranspose2d(inputs, outputs, 3, 2), _Blur(outputs)]
    return [nn.Upsample(scale_factor=2, mode=kind), _convolution(inputs, outputs, 3)]


def _convolution(inputs: int, outputs: int, kernel: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, padding_mode="reflect")


def _norm(design: SimulatorDesign) -> Callable[[int], nn.Module]:
    """The paper normalises by instance. By batch, a small simulator trains three times as fast on a CPU."""
    return nn.InstanceNorm2d if design.instance_norm else nn.BatchNorm2d
