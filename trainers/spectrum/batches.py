"""Training batches in which compression and sharpness say nothing about the label."""

from collections.abc import Generator
from contextlib import closing
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ganscope.engines.jobs.parallel import default_jobs, stream_in_processes
from ganscope.engines.media.tiles import GRID
from ganscope.engines.problems import Problem
from ganscope.trainers.checkpoint import step_random
from ganscope.trainers.data.conditions import randomly_compressed
from ganscope.trainers.data.edits import randomly_edited
from ganscope.trainers.data.patches import PatchBank
from ganscope.trainers.data.weights import balancing_weights
from ganscope.trainers.presets import Recipe

_SIMULATED_SHARE = 0.3
_STEPS_A_CALL = 2
# Tiles and their labels.
Batch = tuple[np.ndarray, np.ndarray]


def stream_batches(
    banks: list[PatchBank], recipe: Recipe, seed: int, first: int, device: torch.device
) -> Generator[Batch, None, None]:
    """One for each step from `first` on. A GPU is fed by many processes, and a CPU by the one that trains."""
    names = tuple((bank.path, bank.side) for bank in banks)
    stretches = [
        range(start, min(start + _STEPS_A_CALL, recipe.steps)) for start in range(first, recipe.steps, _STEPS_A_CALL)
    ]
    processes = 1 if device.type == "cpu" else default_jobs() // 2
    try:
        with closing(stream_in_processes(partial(_draw_steps, names, recipe, seed), stretches, processes)) as drawn:
            yield from chain.from_iterable(drawn)
    finally:
        _maker_for.cache_clear()


def _draw_steps(banks: tuple[tuple[Path, int], ...], recipe: Recipe, seed: int, steps: range) -> list[Batch]:
    return [_maker_for(banks, recipe).draw(recipe.batch_size, step_random(seed, step)) for step in steps]


@lru_cache(1)
def _maker_for(banks: tuple[tuple[Path, int], ...], recipe: Recipe) -> "BatchMaker":
    return BatchMaker([PatchBank(path, side) for path, side in banks], recipe)


class BatchMaker:
    def __init__(self, banks: list[PatchBank], recipe: Recipe) -> None:
        self._patches = [(bank, index) for bank in banks for index in range(len(bank))]
        self._recipe = recipe
        traits = np.concatenate([bank.traits for bank in banks])
        self._fake = traits[:, 0] > 0
        if self._fake.all() or not self._fake.any():
            missing = "real" if self._fake.any() else "generated"
            raise Problem(f"No {missing} image is usable: each needs texture and sides of {recipe.network.tile} px.")
        weights = np.ones(len(traits))
        collected = self._fake[: len(banks[0])].sum()
        if collected and len(banks) > 1:
            weights[len(banks[0]) :] = _SIMULATED_SHARE / (1 - _SIMULATED_SHARE) * collected / len(banks[1])
        luma, colour = (np.digitize(noise, np.quantile(noise, [0.25, 0.5, 0.75])) for noise in traits[:, 2:].T)
        self._cumulative = balancing_weights(self._fake, traits[:, 1] * 16 + luma * 4 + colour, weights).cumsum()

    def draw(self, size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        chosen = np.searchsorted(self._cumulative, random.random(size) * self._cumulative[-1])
        return np.stack([self._tile(index, random) for index in chosen]), self._fake[chosen].astype(np.float32)

    def _tile(self, index: int, random: np.random.Generator) -> np.ndarray:
        bank, position = self._patches[index]
        patch = Image.fromarray(bank[position])
        if random.random() < 0.65:
            patch = patch.transpose(Image.Transpose(int(random.integers(7))))
        # Edits erase much of a generator's trace, so fakes get fewer: enough that an edit is no proof of innocence.
        if self._recipe.edits and random.random() < (0.1 if self._fake[index] else 0.22):
            patch = randomly_edited(patch, random)
        size = self._recipe.network.tile
        # Most evidence is uncropped, and there the phase of a generator's grid is worth learning.
        left, top = random.integers(0, 2, 2) * GRID if random.random() < 0.75 else random.integers(0, GRID + 1, 2)
        left, top = min(int(left), patch.width - size), min(int(top), patch.height - size)
        tile = patch.crop((left, top, left + size, top + size))
        return np.asarray(randomly_compressed(tile, random) if self._recipe.jpeg and random.random() < 0.5 else tile)
