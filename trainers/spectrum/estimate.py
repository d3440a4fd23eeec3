"""How long a recipe will take on this machine, from a few timed steps of each stage."""

import time
from collections.abc import Callable

import numpy as np
import torch

from ganscope.engines.devices import choose_device, device_name
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import load_picture
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.presets import Recipe
from ganscope.trainers.simulators.simulation import AutoGAN, simulate
from ganscope.trainers.spectrum.classifier import Classifier

# Making batches and scoring held-back photos, as a share of the stages that are timed.
_OVERHEAD = 1.3


def estimate_seconds(photos: list[Sample], recipe: Recipe, device_choice: str) -> Work[tuple[float, str]]:
    yield Progress("Timing this machine", 0, 0)
    device = choose_device(device_choice)
    classifier = Classifier(recipe.network, device, 0)
    tiles, labels = _noise(recipe.batch_size, recipe.network.tile), np.zeros(recipe.batch_size, np.float32)
    seconds = recipe.steps * _time(lambda: classifier.step(tiles, labels, 0.5).item())
    seconds += len(photos[: recipe.most_photos]) * _time(lambda: load_picture(photos[0].path)) / torch.get_num_threads()
    if plan := recipe.simulation:
        designs = plan.designs()
        gan = AutoGAN(designs[0], plan.paper, device, 0)
        crops = _noise(gan.batch, gan.crop)
        seconds += len(designs) * plan.steps * _time(lambda: gan.step(crops, 0))
        seconds += plan.patches / 2 * _time(lambda: simulate(gan.generator, tiles[:2]))
    return seconds * _OVERHEAD, device_name(device)


def _noise(count: int, side: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, 256, (count, side, side, 3), np.uint8)


def _time(step: Callable[[], object]) -> float:
    """After one call to warm up, the mean of as many as fit in half a second."""
    step()
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < 0.5:
        step()
        calls += 1
    return elapsed / calls
