"""A bank of patches on disk. Each photo is decoded once, and memory does not grow with the folder."""

import math
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from PIL import Image

from ganscope.engines.files import write_whole
from ganscope.engines.jobs.parallel import stream_in_processes
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.compression import measure_quality
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.tiles import GRID, has_texture
from ganscope.engines.problems import Problem
from ganscope.engines.spectrum.residual import LUMA_CHROMA, noise_residual
from ganscope.trainers.data.conditions import randomly_compressed
from ganscope.trainers.data.dataset import Sample, by_source, processes_for

_FILTERS = (Image.Resampling.BICUBIC, Image.Resampling.LANCZOS, Image.Resampling.BILINEAR, Image.Resampling.BOX)


class Patch(NamedTuple):
    """`traits` are: fake, compressed, luma noise, colour noise."""

    pixels: np.ndarray
    traits: list[float]

    @classmethod
    def of(cls, pixels: np.ndarray, fake: bool) -> "Patch":
        noise = np.abs(noise_residual(np.tensordot(np.array(LUMA_CHROMA, np.float32), pixels[:64], (1, 2))))
        noise = noise[:, 1:-1, 1:-1]
        compressed = measure_quality(pixels[None], len(pixels)).compression != "none"
        return cls(pixels, [fake, compressed, noise[0].mean(), noise[1:].mean()])


class PatchBank:
    """Square patches in one file, with a row of traits each."""

    def __init__(self, path: Path, side: int) -> None:
        self.side = side
        self.path = path
        self._index = path.with_suffix(".index")
        self._added: list[list[float]] = []
        if self.complete:
            self.traits = safetensors.numpy.load_file(self._index)["traits"]
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"")

    @property
    def complete(self) -> bool:
        return self._index.exists()

    def __len__(self) -> int:
        return len(self.traits)

    def __getitem__(self, index: int) -> np.ndarray:
        # Read, not mapped: mapped pages would count as this process's memory.
        size = self.side * self.side * 3
        return np.fromfile(self.path, np.uint8, size, offset=int(index) * size).reshape(self.side, -1, 3)

    def add(self, patches: list[Patch]) -> None:
        with self.path.open("ab") as file:
            file.writelines(patch.pixels.tobytes() for patch in patches)
        self._added += [patch.traits for patch in patches]

    def close(self) -> None:
        self.traits = np.array(self._added, np.float32).reshape(-1, 4)
        write_whole(self._index, safetensors.numpy.save({"traits": self.traits}))


@dataclass(frozen=True)
class Cutting:
    tile: int
    resize: bool = True
    jpeg: bool = True
    density: int = 100

    @property
    def side(self) -> int:
        return self.tile + GRID


def build_bank(path: Path, samples: list[Sample], cutting: Cutting, seed: int) -> Work[PatchBank]:
    """A source of n images gives about density × √n patches, so that no large source drowns the small ones."""
    bank = PatchBank(path, cutting.side)
    if bank.complete:
        return bank
    counts = {
        sample: min(32, math.ceil(cutting.density / math.sqrt(len(group))))
        for group in by_source(samples)
        for sample in group
    }

    cut = partial(_cut_patches, cutting, seed)
    with closing(stream_in_processes(cut, list(counts.items()), processes_for(len(counts)))) as arriving:
        for done, patches in enumerate(arriving, 1):
            bank.add(patches)
            yield Progress("Cutting patches", done, len(counts))
    bank.close()
    return bank


def _cut_patches(cutting: Cutting, seed: int, wanted: tuple[Sample, int]) -> list[Patch]:
    sample, count = wanted
    try:
        image = load_picture(sample.path).image
    except Problem:
        return []
    random = sample.random(seed)
    cut = [_cut_patch(image, cutting, random) for _ in range(count if min(image.size) >= cutting.tile else 0)]
    return [Patch.of(pixels, sample.fake) for pixels in cut if has_texture(pixels)]


def _cut_patch(image: Image.Image, cutting: Cutting, random: np.random.Generator) -> np.ndarray:
    shorter, side = min(image.size), cutting.side
    if shorter < side:
        # Wrapping keeps the grid of a picture that is exactly one tile wide.
        pixels = np.asarray(image.crop((0, 0, cutting.tile, cutting.tile)))
        return np.pad(pixels, ((0, GRID), (0, GRID), (0, 0)), "wrap")
    factor, resample = 1.0, Image.Resampling.BICUBIC
    choice = random.random() if cutting.resize else 1.0
    if choice < 0.25 and shorter > 256:
        factor = 256 / shorter
    elif choice < (0.45 if shorter > 256 else 0.25):
        # Shrinking erases a photo's JPEG history, which gives the real class its share of clean, sharp patches.
        factor, resample = random.uniform(max(side / shorter, 0.2), 1), _FILTERS[random.integers(len(_FILTERS))]
    left, top = (
        int(random.integers((max(int(length * factor), side) - side) // GRID + 1)) * GRID for length in image.size
    )
    box = (
        left / factor,
        top / factor,
        min((left + side) / factor, image.width),
        min((top + side) / factor, image.height),
    )
    patch = image.resize((side, side), resample, box) if factor < 1 else image.crop(box)
    return np.asarray(with_history(patch, random) if cutting.jpeg else patch)


def with_history(patch: Image.Image, random: np.random.Generator) -> Image.Image:
    """Some patches get an earlier save, so that being compressed twice is no sign of a real photo."""
    return randomly_compressed(patch, random) if random.random() < 0.2 else patch
