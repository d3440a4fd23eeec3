"""Short trainings from the product's own parts, for comparisons that would take too long at full size."""

import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ganscope.engines.devices import weights_of
from ganscope.engines.finding import Engine, Finding
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import prefixed
from ganscope.engines.spectrum.detector import SpectrumDetector
from ganscope.trainers.data.conditions import CONDITIONS
from ganscope.trainers.data.dataset import Sample, by_source, fingerprint, list_data
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.presets import Recipe
from ganscope.trainers.simulators.simulation import simulate_bank, train_simulators
from ganscope.trainers.spectrum.classifier import fit_network

CPU = torch.device("cpu")
_SCRATCH = tempfile.TemporaryDirectory()


@cache
def _listing(data: Path) -> list[list[Sample]]:
    return by_source(list_data(data))


def pick(data: Path, fake: bool, source: str = "", most: int | None = None) -> list[Sample]:
    """Up to `most` images from each source whose name starts with `source`."""
    return [
        one
        for group in _listing(data)
        if group[0].fake == fake and group[0].source.startswith(source)
        for one in group[:most]
    ]


def scratch(samples: list[Sample], *settings: object) -> Path:
    return Path(_SCRATCH.name) / fingerprint(samples, *settings)


def fitted(samples: list[Sample], recipe: Recipe) -> SpectrumDetector:
    """Uncalibrated. Experiments with the same images share their patches and simulators."""
    cutting = Cutting(recipe.network.tile, recipe.resize, recipe.jpeg, recipe.density)
    banks = [finish(build_bank(scratch(samples, cutting) / "photos.patches", samples, cutting, 0))]
    if plan := recipe.simulation:
        folder = scratch(samples, cutting, plan)
        generators = finish(train_simulators(folder, banks[0], plan, CPU, 0))
        banks.append(finish(simulate_bank(folder / "simulated.patches", banks[0], generators, plan, recipe.jpeg, 0)))
    network = finish(fit_network(scratch(samples, recipe) / "network", banks, recipe, CPU, 0))
    return SpectrumDetector(recipe.network, prefixed("network.", weights_of(network)), CPU)


def pictures(
    samples: Iterable[Sample],
    condition: str = "original",
    then: Callable[[Image.Image], Image.Image] = lambda image: image,
) -> Iterable[Picture]:
    return (
        Picture(then(CONDITIONS[condition](load_picture(sample.path).image, sample.random(0)))) for sample in samples
    )


def centre(image: Image.Image, side: int = 256) -> Image.Image:
    left, top = (max(0, length - side) // 32 * 16 for length in image.size)
    return image.crop((left, top, min(left + side, image.width), min(top + side, image.height)))


@torch.inference_mode()
def logits(detector: Engine, some: Iterable[Picture]) -> np.ndarray:
    """0, which is no evidence, where the detector cannot judge."""
    prepared = (detector.prepare(picture, None) for picture in some)
    return np.array(
        [0 if isinstance(one, Finding) else detector.score([one])[0].logits["spectrum"] for one in prepared]
    )
