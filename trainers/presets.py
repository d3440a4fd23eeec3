"""How much to train. Free of torch, so that the window and `--help` can read it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from msgspec import Struct

from ganscope.engines.spectrum.design import NetworkDesign

Upsampler = Literal["transposed", "nearest", "bilinear", "pixel-shuffle", "filtered"]
UPSAMPLERS: tuple[Upsampler, ...] = get_args(Upsampler)


class SimulatorDesign(Struct, frozen=True):
    upsampler: Upsampler
    depth: int = 2
    filters: int = 16
    blocks: int = 2
    kernel: int = 3
    outer_kernel: int = 7
    instance_norm: bool = False


@dataclass(frozen=True)
class Simulation:
    """`count` simulators, each trained for `steps`, whose `snapshots` reconstruct `patches` patches in all."""

    count: int
    steps: int
    patches: int
    upsamplers: tuple[Upsampler, ...] = UPSAMPLERS
    snapshots: int = 4
    paper: bool = False
    faint: bool = False

    def designs(self) -> list[SimulatorDesign]:
        if self.paper:
            return [SimulatorDesign(kind, filters=64, blocks=9, instance_norm=True) for kind in self.upsamplers]
        order = _dealing_order(self.upsamplers)
        designs: list[SimulatorDesign] = []
        for index in range(max(self.count, len(self.upsamplers))):
            kind = order[index % len(order)]
            earlier = sum(design.upsampler == kind for design in designs)
            shapes = _TRANSPOSED_SHAPES if kind == "transposed" else _OTHER_SHAPES
            depth, kernel, outer = shapes[earlier % len(shapes)]
            designs.append(SimulatorDesign(kind, depth, kernel=kernel, outer_kernel=outer))
        return designs


# Depth, up-sampling kernel and outer kernel of the first, second, ... simulator of a kind. Transposed convolution
# comes as CycleGAN has it (two levels, 3 × 3) and as pix2pix does (deep, 4 × 4).
_TRANSPOSED_SHAPES = ((2, 3, 7), (2, 3, 7), (4, 4, 3), (2, 3, 7), (2, 4, 7), (3, 3, 3), (5, 4, 3))
_OTHER_SHAPES = ((2, 3, 3), (4, 3, 3), (5, 3, 3), (3, 3, 3))


def _dealing_order(upsamplers: Sequence[Upsampler]) -> list[Upsampler]:
    """Every kind once, then transposed convolution twice more, since its artifacts vary most between runs."""
    return [*upsamplers, *(kind for kind in [*upsamplers] * 2 if kind == "transposed")]


@dataclass(frozen=True)
class Recipe:
    network: NetworkDesign
    steps: int
    simulation: Simulation | None = None
    jpeg: bool = True
    resize: bool = True
    edits: bool = True
    density: int = 100
    most_photos: int | None = None
    batch: int | None = None

    @property
    def batch_size(self) -> int:
        return self.batch or (32 if self.network.architecture == "compact" else 16)


_PAPER_EPOCH = 1000
PRESETS = {
    "quick": Recipe(
        NetworkDesign(),
        1200,
        Simulation(8, 400, 5000, ("transposed", "nearest"), faint=True),
        density=300,
        most_photos=500,
    ),
    "thorough": Recipe(
        NetworkDesign(), 30_000, Simulation(count=21, steps=2000, patches=40_000, faint=True), density=600
    ),
    # The paper's 200 epochs of AutoGAN and 10 of the classifier, for its categories of about 1,000 photos.
    "paper": Recipe(
        NetworkDesign("resnet34", "spectrum"),
        10 * 2 * _PAPER_EPOCH // 16,
        Simulation(2, 200 * _PAPER_EPOCH, 4 * _PAPER_EPOCH, ("transposed", "nearest"), snapshots=1, paper=True),
    ),
}


def preset(name: str, upsamplers: Sequence[Upsampler] | None = None) -> Recipe:
    recipe = PRESETS[name]
    if upsamplers and recipe.simulation:
        return replace(recipe, simulation=replace(recipe.simulation, upsamplers=tuple(upsamplers)))
    return recipe
